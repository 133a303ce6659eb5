import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import harken
from harken import audio
from harken.datasets import open_dataset
from harken.errors import HarkenError
from harken.frontend import MICRO
from harken_training.augment import Augmenter, Conditions
from harken_training.keywords.architectures import ARCHITECTURES
from harken_training.keywords.batches import Variation, batches
from harken_training.keywords.few_clips import with_backbone
from harken_training.keywords.material import gather
from harken_training.keywords.scenes import Scenes
from harken_training.keywords.training import Recipe, train
from tests.tones import scene

RISING, FALLING = "ça m'élève", "falling"
WORDS = {RISING: (500, 1000, 2500), FALLING: (2500, 1200, 400)}


def say(word, rng, before=0.3, after=0.3):
    """Three notes, which no scrap or reversal of the two words has in that order."""
    hertz = np.repeat(np.multiply(WORDS[word], rng.uniform(0.95, 1.05)), 2400)
    hertz[2400:4800] *= 3 if word == RISING else 0.2
    phase = 2 * np.pi * np.cumsum(hertz) / 16000
    wave = np.pad(0.1 * np.sin(phase), (int(16000 * before), int(16000 * after)))
    return audio.to_pcm(wave + rng.normal(0, 3e-4, len(wave)))


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """As they come off a phone: few, untrimmed, unnamed, among stray files."""
    root, rng = tmp_path_factory.mktemp("recordings"), np.random.default_rng(0)
    for word in WORDS:
        folder = root / word
        folder.mkdir()
        (folder / ".DS_Store").write_text("stray")
        audio.write_wav(folder / "silent.wav", np.zeros(16000))
        for number in range(9):
            audio.write_wav(folder / f"Memo {number}.WAV", say(word, rng, *rng.uniform(0, 3, 2)))
    return root


@pytest.mark.parametrize("name", [*ARCHITECTURES, "backbone"])
def test_a_folder_becomes_a_model_that_fires_once_for_each_word(recordings, tmp_path, name):
    background = []
    if name == "small-cnn":
        background = [recordings.with_name(f"{recordings.name}.wav")]
        audio.write_wav(*background, scene(60, *((at, 300 + 50 * at) for at in range(59))))
    recipe = Recipe(data=recordings, steps=300, background=background)
    if name == "backbone":
        train(with_backbone(recipe, pronunciations={}), tmp_path)
    else:
        train(replace(recipe, architecture=ARCHITECTURES[name]), tmp_path)
    model, rng = harken.load(tmp_path), np.random.default_rng(1)
    assert model.labels == [FALLING, RISING, "unknown", "silence"]
    assert model.info.quality["validation"]["accuracy"] == 1
    said = [RISING, FALLING, FALLING, RISING]
    events = model.detect(np.concatenate([say(word, rng, 1, 1) for word in said]))
    assert [event.label for event in events] == said
    assert model.detect(np.zeros(80_000, np.int16)) == []
    assert {"float.tflite", "model.keras"} < {path.name for path in tmp_path.iterdir()}


def some_batches(recordings, seed, variation):
    dataset = open_dataset(recordings)
    material = gather(dataset, dataset.words(), None)[0]
    scenes = Scenes(material, Augmenter(Conditions(noise=0, room=0, level_db=(-20, -20))), 20480)
    return list(islice(batches(scenes, MICRO, variation, np.random.default_rng(seed)), 3))


def test_a_seed_decides_the_batches(recordings):
    first, again, other = (some_batches(recordings, seed, Variation())[2] for seed in (1, 1, 2))
    assert np.array_equal(first.features, again.features)
    assert not np.array_equal(first.features, other.features)


def test_a_word_ends_where_its_batch_says(recordings):
    errors = []
    for batch in some_batches(recordings, 0, Variation(masks=False)):
        for features, label, end in zip(*batch, strict=True):
            if label < 2:
                loud = features.max(axis=1)[: int(end) + 7] > 12
                errors.append(np.flatnonzero(loud)[-1] - end)
    assert len(errors) > 30
    assert np.percentile(np.abs(errors), 80) < 4


def test_ten_times_the_clips_are_each_read_once_and_stay_on_disk(tmp_path, monkeypatch):
    clip, decoded, decode = say(FALLING, np.random.default_rng(0)), [], audio.blocks
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(audio, "blocks", lambda path: decoded.append(path) or decode(path))

    def peak_bytes(count):
        (folder := tmp_path / str(count) / "train" / FALLING).mkdir(parents=True)
        for number in range(count):
            audio.write_wav(folder / f"{number}.wav", clip)
        decoded.clear()
        tracemalloc.start()
        some_batches(folder.parents[1], 0, Variation())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert 0.7 * count < len(decoded) == len(set(decoded))
        return peak

    assert peak_bytes(1000) - peak_bytes(100) < 900 * clip.nbytes / 10


def test_bad_data_is_named_and_leaves_an_earlier_model_alone(tmp_path):
    (tmp_path / "data" / "go").mkdir(parents=True)
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "model.json").write_text("earlier")
    clip, recipe = tmp_path / "data" / "go" / "1.wav", Recipe(data=tmp_path / "data")
    clip.write_text("not sound")
    with pytest.raises(HarkenError, match=r"1\.wav"):
        train(recipe, tmp_path / "model")
    audio.write_wav(clip, np.zeros(16000))
    with pytest.raises(HarkenError, match='no clip of "go" to train on'):
        train(recipe, tmp_path / "model")
    assert (tmp_path / "model" / "model.json").read_text() == "earlier"
