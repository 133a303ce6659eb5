import numpy as np

import harken
from harken import audio
from harken.evaluation import phonemes


def test_both_networks_name_most_phonemes_of_an_unseen_speaker(data, tmp_path):
    for labels in sorted((data("phonemes") / "train" / "251").glob("*.phn"))[:8]:
        recording = data("speech") / "train" / "251" / f"{labels.stem}.wav"
        (tmp_path / labels.name.upper()).write_bytes(labels.read_bytes())
        audio.write_wav(tmp_path / recording.name.upper(), audio.read(recording))
    model = harken.load("phonemes")
    assert phonemes.applies(model, tmp_path)
    assert not phonemes.applies(model, data("speech"))
    figures = phonemes.figures(model, tmp_path)
    for each in figures, figures["reference"]:
        matrix = np.array(each["confusion"]["matrix"])
        assert matrix.shape == (39, 39)
        assert matrix.sum() == each["segments"] > 200
        assert each["accuracy"] > 0.6
    assert figures["frame_accuracy"] > 0.5
    assert figures["phoneme_error_rate"] < 0.5
