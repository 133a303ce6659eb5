import json
import subprocess
import sys
import wave

import numpy as np

from harken import audio
from harken.datasets import open_dataset
from harken.evaluation.origin import is_synthetic

FAST = ("--engines", "espeak", "--count")


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.wav")}


def test_it_writes_a_data_set_in_three_versions(cli, tmp_path):
    audio.write_wav(tmp_path / "hum.wav", 0.1 * np.sin(np.arange(40000) / 9))
    words = ("yes,no", "good morning my dear computer")
    out = tmp_path / "out"
    assert (
        cli("synth", *words, *FAST, 40, "--background", tmp_path / "hum.wav", "-o", out).exit_code
        == 0
    )

    dataset = open_dataset(out)
    assert dataset.labels == ["good_morning_my_dear_computer", "no", "yes"]
    assert len(set(files(out).values())) == len(dataset.clips) == 360
    for clip in dataset.clips:
        assert is_synthetic(clip.path)
        with wave.open(str(clip.path)) as wav:
            assert wav.getparams()[:3] == (1, 2, 16000)
            assert (wav.getnframes() == 16000) == (clip.label in ("yes", "no"))

    listed = json.loads((out / "synthesis.json").read_text("utf-8"))["clips"]
    kinds = {"white", "pink", "brown", "ocean", "babble", "recorded", None}
    assert {clip["noise"] for clip in listed.values()} == kinds

    def floor(version):
        names = (name for name, clip in listed.items() if clip["version"] == version)
        levels = (audio.read(out / name).reshape(-1, 400).std(axis=1) for name in names)
        return np.median([level.min() / level.max() for level in levels])

    assert floor("clean") < floor("normal") < floor("noisy") / 3


def test_the_seed_fixes_every_byte(tmp_path):
    def run(name, seed):
        arguments = ["synth", "yes", *FAST, "5", "--seed", seed, "-o", tmp_path / name]
        subprocess.run([sys.executable, "-m", "harken", *arguments], check=True)
        return files(tmp_path / name)

    assert run("first", "1") == run("again", "1") != run("other", "2")


def test_a_second_run_replaces_only_its_own_words(cli, tmp_path):
    cli("synth", "yes", "no", *FAST, 4, "-o", tmp_path)
    audio.write_wav(tmp_path / "yes" / "mine.wav", np.ones(100, np.int16))
    cli("synth", "yes", *FAST, 2, "--version", "clean", "-o", tmp_path)
    assert len(list((tmp_path / "no").iterdir())) == 12
    assert len(list((tmp_path / "yes").iterdir())) == 3


def test_it_leaves_a_folder_of_other_files_alone(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = cli("synth", "yes", *FAST, 2, "-o", tmp_path)
    assert result.exit_code == 1
    assert "holds other files" in result.stderr
