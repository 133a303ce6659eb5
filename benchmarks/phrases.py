"""Typed phrases on real voices, beside PocketSphinx's keyphrase search.

python -m benchmarks.phrases RECORDINGS NOISE SPEECH

RECORDINGS has a folder for each phrase. False accepts are counted in SPEECH, which also supplies
the speech that follows a phrase. Harken runs at the threshold that `harken phrase` picks.
PocketSphinx gets, for each phrase, the best threshold with at most one false accept an hour in
SPEECH itself, which flatters it.
"""

import json
import tempfile
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import click
import numpy as np
import pocketsphinx

from benchmarks.wake_words import conditions, row
from harken import audio
from harken.audio import Samples
from harken.evaluation import listen_to_background, listen_to_trials, trials
from harken.paths import cached_folder
from harken.phonetics.lexicon import transcribe
from harken.pipeline.phrases import phrase_model

LAXEST = 1e-30


def peer_scores(phrases: list[str], recordings: Iterable[Samples]) -> list[dict[str, list[float]]]:
    """For each recording and phrase, the scores of PocketSphinx's detections."""
    decoder = pocketsphinx.Decoder(lm=None, loglevel="FATAL")
    for word in (word for phrase in phrases for word in transcribe(phrase)):
        if not decoder.lookup_word(word.text):
            decoder.add_word(word.text, " ".join(word.pronunciations[0]))
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "phrases")
        listing.write_text("".join(f"{phrase} /{LAXEST}/\n" for phrase in phrases))
        decoder.add_kws("phrases", str(listing))
    decoder.activate_search("phrases")
    found = []
    for samples in recordings:
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), full_utt=True)
        decoder.end_utt()
        hits = [(hit.word.strip(), hit.prob) for hit in decoder.seg() or ()]
        found.append({p: [score for word, score in hits if word == p] for p in phrases})
    return found


def peer_figures(folders: list[Path], noise: list[Path], speech: list[Path], hours: float) -> dict:
    """For each phrase: the shares missed clean and in noise, and the false accepts."""
    phrases = [folder.name.replace("_", " ") for folder in folders]
    background = peer_scores(phrases, map(audio.read, speech))
    figures = {}
    for folder, phrase in zip(folders, phrases, strict=True):
        false = sorted((score for each in background for score in each[phrase]), reverse=True)
        threshold = false[int(hours)] if len(false) > int(hours) else 0
        clips = [(phrase, audio.read(path)) for path in audio.find_audio([folder])]
        missed = []
        for played in trials(clips), trials(clips, noise=noise):
            heard = peer_scores([phrase], (trial.samples for trial in played))
            missed.append(np.mean([max(each[phrase], default=0) <= threshold for each in heard]))
        figures[folder.name] = missed, [sum(score > threshold for score in false)]
    return figures


def cached_peer_figures(
    folders: list[Path], noise: list[Path], speech: list[Path], hours: float
) -> dict:
    def measure(into: Path) -> None:
        (into / "figures.json").write_text(json.dumps(peer_figures(folders, noise, speech, hours)))

    files = [*audio.find_audio(folders), *noise, *speech]
    key = [version("pocketsphinx"), *(f"{path.resolve()} {path.stat().st_size}" for path in files)]
    return json.loads((cached_folder("pocketsphinx", key, measure) / "figures.json").read_text())


def show(engine: str, figures: dict, hours: float) -> None:
    for name, (missed, accepts) in figures.items():
        row(f"{engine} {name}", missed, accepts)
    missed, accepts = (np.mean(column, axis=0) for column in zip(*figures.values(), strict=True))
    row(f"{engine}, mean", missed, accepts.round(1), f"{accepts[0] / hours:.2f}/h in {hours:.2f} h")


@click.command(help=__doc__)
@click.argument("recordings", type=click.Path(exists=True, path_type=Path))
@click.argument("noise", type=click.Path(exists=True, path_type=Path))
@click.argument("speech", type=click.Path(exists=True, path_type=Path))
def main(recordings: Path, noise: Path, speech: Path) -> None:
    folders = sorted(path for path in recordings.iterdir() if path.is_dir())
    noises, sentences = audio.find_audio([noise]), audio.find_audio([speech])
    titles = "".join(f"{title:>14}" for title in ("clean", "noise", "speech after", "clipped"))
    print(f"{'missed':<24}{titles}{'false accepts':>20}")
    ours = {}
    for folder in folders:
        model, _ = phrase_model([folder.name])
        missed = [
            listen_to_trials(model, (t._replace(label=model.labels[0]) for t in played)).missed()
            for played in conditions(folder, noises, sentences).values()
        ]
        false = listen_to_background(model, sentences).false_accepts()
        ours[folder.name] = missed, [len(false.events)]
    show("Harken", ours, false.hours)
    show("PocketSphinx", cached_peer_figures(folders, noises, sentences, false.hours), false.hours)


if __name__ == "__main__":
    main()
