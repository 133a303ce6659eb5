import json
from pathlib import Path

import pytest

from harken import HarkenError, load
from harken.model import folder
from tests.tones import HIGH, tone_model

OTHER = tone_model(["other"], [HIGH])


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_saved_model_opens_whole(tones):
    model, loaded = tone_model(), load(tones)
    assert (loaded.tflite, loaded.fingerprint) == (model.tflite, model.fingerprint)
    assert loaded.info.sources == model.info.sources


def test_saving_again_keeps_the_users_files_and_drops_the_old_models(tones):
    for name in ("notes.txt", folder.KERAS):
        (tones / name).touch()
    folder.save(tones, OTHER.info, OTHER.tflite)
    assert sorted(path.name for path in tones.iterdir()) == [
        "model.json",
        "model.tflite",
        "notes.txt",
    ]
    assert load(tones).labels == ["other"]


@pytest.mark.parametrize(
    ("method", "survives", "labels"),
    [
        ("write_bytes", 1, ["low", "high"]),
        ("rename", 0, ["low", "high"]),
        ("replace", 0, ["other"]),
        ("replace", 1, ["other"]),
    ],
)
def test_an_interrupted_save_leaves_one_model_or_the_other(tones, method, survives, labels):
    real, calls = getattr(Path, method), iter(range(survives))

    def dying(*arguments):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return real(*arguments)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, method, dying)
        folder.save(tones, OTHER.info, OTHER.tflite)
    assert load(tones).labels == labels


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda at: (at / "model.json").unlink(), r"model\.json"),
        (lambda at: (at / "model.json").write_text("{"), r"model\.json is not"),
        (lambda at: (at / "model.tflite").unlink(), r"model\.tflite"),
        (lambda at: (at / "model.tflite").write_bytes(OTHER.tflite), r"model\.tflite is damaged"),
        (lambda at: edit(at / "model.json", format=2), "later Harken"),
        (lambda at: edit(at / "model.json", labels=["low"]), "'high' has a threshold"),
        (lambda at: edit(at / "model.json", labels=["low", "high", "x"]), "has 2 outputs"),
        (lambda at: edit(at / "model.json", front_end={"window": 5}), r"model\.json.*window"),
    ],
)
def test_damage_is_named(tones, damage, message):
    damage(tones)
    with pytest.raises(HarkenError, match=message):
        load(tones).sources("model")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_description_saved_by_a_windows_editor(tones, encoding):
    path = tones / "model.json"
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load(tones).labels == ["low", "high"]


def test_a_manifest_brings_its_cutoff_and_window(peer_models):
    info = load(peer_models / "alexa.json").info
    assert (info.detector.thresholds, info.detector.window) == ({"Alexa": 0.9}, 5)


def test_what_is_no_model_gets_the_choices(tones):
    with pytest.raises(HarkenError, match=r"shipped model \(.*commands"):
        load("comands")
    with pytest.raises(HarkenError, match="only a network"):
        load(tones / "model.tflite")
