"""The reference table: two baselines, the small CNN and the default network, on the test split.

python -m benchmarks.reference DATA [--words a,b] [--model MODEL]
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import keras
import numpy as np
from numpy.typing import NDArray

import harken
from harken import audio, frontend
from harken.datasets import Dataset, open_dataset
from harken.evaluation.robustness import (
    CLEAN,
    Classifier,
    Condition,
    classifier,
    robustness,
    shift_bands,
)
from harken.frontend import real_values
from harken.pipeline.clips import LEAD_IN, pad
from harken.progress import track
from harken_training.keywords.architectures import ARCHITECTURES, Architecture
from harken_training.keywords.training import Recipe, train

SMALL_CNN = ARCHITECTURES["small-cnn"]
PICTURE = SMALL_CNN.front_end
COLUMNS = {
    "clean": CLEAN,
    "63 ms later": Condition("time", 63),
    **{f"{bands} bands up": Condition("bands", bands) for bands in (2, 3)},
    **{f"hiss at {level} dB": Condition("hiss", level) for level in (20, 10, 5, 0)},
}

Pictures = NDArray[np.float32]
Scorer = Callable[[Pictures], NDArray[np.floating]]


def picture(clip: audio.Samples) -> NDArray[np.int8]:
    """32 by 32 features of the second in the middle of the clip."""
    size = PICTURE.samples(32)
    return frontend.features(PICTURE, pad(clip)[LEAD_IN + (len(clip) - size) // 2 :][:size])


def flattened(pictures: Sequence[NDArray[np.int8]]) -> Pictures:
    return real_values(PICTURE, np.stack(pictures)).reshape(len(pictures), -1)


def class_average(pictures: Pictures, labels: NDArray[np.integer]) -> Scorer:
    means = np.stack([pictures[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    return lambda x: -np.linalg.norm(x[:, None] - means, axis=2)


def plain_network(pictures: Pictures, labels: NDArray[np.integer]) -> Scorer:
    keras.utils.set_random_seed(0)
    network = keras.Sequential(
        [keras.layers.Dense(128, "relu"), keras.layers.Dense(int(labels.max()) + 1, "softmax")]
    )
    network.compile("adam", "sparse_categorical_crossentropy", steps_per_execution=50)
    network.fit(pictures, labels, batch_size=64, epochs=30, verbose=0)
    hidden, hidden_bias, output, output_bias = network.get_weights()
    return lambda x: np.maximum(x @ hidden + hidden_bias, 0) @ output + output_bias


def baselines(dataset: Dataset, words: list[str]) -> Iterator[tuple[str, Classifier]]:
    clips = [clip for clip in dataset.split("training") if clip.label in words]
    pictures = flattened([picture(audio.read(clip.path)) for clip in track(clips, "Pictures")])
    labels = np.array([words.index(clip.label) for clip in clips])
    for name, learn in ("class average", class_average), ("plain network", plain_network):
        score = learn(pictures, labels)

        def classify(
            clip: audio.Samples, shifts: Sequence[int], score: Scorer = score
        ) -> list[str]:
            features = picture(clip)
            scores = score(flattened([shift_bands(features, up) for up in shifts]))
            return [words[best] for best in scores.argmax(axis=1)]

        yield name, classify


@click.command(help=__doc__)
@click.argument("data")
@click.option("--words", default="", help="Parted by commas; by default all.")
@click.option("--model", help="A model for the last row, in place of training one.")
def main(data: str, words: str, model: str | None) -> None:
    dataset = open_dataset(data)
    chosen = dataset.words(word for word in words.split(",") if word)
    test = [(c.label, audio.read(c.path)) for c in dataset.split("test") if c.label in chosen]
    if not test:
        raise click.ClickException(f"{data} has no test clips of these words")

    def trained(architecture: Architecture) -> Classifier:
        with tempfile.TemporaryDirectory() as folder:
            recipe = Recipe(data=data, words=chosen, architecture=architecture)
            return classifier(train(recipe, Path(folder)))

    def rows() -> Iterator[tuple[str, Classifier]]:
        yield from baselines(dataset, chosen)
        unshifted = replace(SMALL_CNN, variation=replace(SMALL_CNN.variation, pitch=False))
        yield "small CNN", trained(unshifted)
        yield "the same, trained with pitch shifts", trained(SMALL_CNN)
        if model:
            yield f"`{model}`", classifier(harken.load(model))
        else:
            yield "default network", trained(ARCHITECTURES["streaming"])

    click.echo(f"| {len(test):,} clips | {' | '.join(COLUMNS)} |\n| --- |{' --: |' * len(COLUMNS)}")
    for name, classify in rows():
        right = robustness(classify, track(test, name), list(COLUMNS.values()))
        cells = (f"{100 * each.mean():.1f}" for each in right.values())
        click.echo(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
