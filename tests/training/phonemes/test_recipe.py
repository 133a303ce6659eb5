from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from harken.frontend import MICRO
from harken.phonetics.inventory import INDEX, PHONEMES
from harken.phonetics.lexicon import transcribe
from harken.phonetics.outputs import OUTPUTS, SPIKES
from harken_training.augment import Augmenter, Conditions
from harken_training.corpora import Utterance
from harken_training.phonemes import checkpoints, losses, viterbi
from harken_training.phonemes.scenes import SceneMaker, frame_targets
from harken_training.phonemes.speech import Labelled


def sure_of(text, frames_each=4):
    rows = np.full((len(text.split()), frames_each, len(PHONEMES), 3), -20, np.float32)
    for row, name in zip(rows, text.split(), strict=True):
        row[:, INDEX[name]] = 0
    return rows.reshape(-1, len(PHONEMES), 3)


def test_alignment_picks_variants_and_pauses_and_gives_up_on_what_cannot_fit():
    said = ["SIL DH IY SIL EH N D", "DH AH EH N D SIL", "DH AH"]
    *found, too_short = viterbi.align([sure_of(text) for text in said], [transcribe("the end")] * 3)
    assert too_short is None
    for alignment, text in zip(found, said, strict=False):
        expected = [[4 * at, 4 * at + 4, INDEX[name]] for at, name in enumerate(text.split())]
        assert alignment.segments.tolist() == expected


def test_frames_get_their_half_and_their_neighbours():
    halves, before, after, _ = frame_targets(np.array([[480, 800, 5], [800, 1120, 7]]), 7).T
    assert halves.tolist() == [0, 0, 10, 11, 14, 15, 0]
    assert (before[2:6].tolist(), after[2:6].tolist()) == ([0, 0, 5, 5], [7, 7, 0, 0])


def test_the_spike_loss_wants_one_spike_anywhere_in_a_segment():
    targets = np.array([[[0, 0, 0, 0], *[[10, 0, 0, 1]] * 3, [0, 0, 0, 2]]], np.uint8)

    def loss(*spikes):
        logits = np.zeros((1, 5, OUTPUTS), np.float32)
        logits[0, :, SPIKES.start] = 12
        logits[0, list(spikes), SPIKES.start + 5] = 24
        return float(losses.phoneme_loss(targets, tf.constant(logits)))

    assert loss(1) == pytest.approx(loss(3), abs=1e-3)
    assert loss(1) + 1 < min(loss(), loss(1, 2), loss(0))


def test_distillation_costs_nothing_only_for_the_teacher():
    teacher, other = tf.random.stateless_normal((2, 1, 4, OUTPUTS), (0, 0))
    assert float(losses.distillation_loss(teacher, teacher)) == pytest.approx(0, abs=1e-5)
    assert float(losses.distillation_loss(teacher, other)) > 1


@pytest.fixture
def beeps():
    """ "oh oh", as two tones."""
    segments = np.array([[4000, 8000, INDEX["OW"]], [14_000, 18_000, INDEX["OW"]]], np.int32)
    samples = np.zeros(22_000, np.int16)
    for start, end, _ in segments:
        samples[start:end] = 8000 * np.sin(np.arange(end - start) * 0.4)
    return Labelled(
        Utterance(Path("a.wav"), "ann", "oh oh", samples), transcribe("oh oh"), segments, False
    )


def test_labels_stay_on_the_sound_through_augmentation(beeps):
    assert beeps.word_bounds.tolist() == [0, 1, 2]
    quiet = Conditions(room=0, noise=0, overload=0, level_db=(-30, -20))
    maker, rng = SceneMaker([beeps], Augmenter(quiet), MICRO), np.random.default_rng(0)
    scenes = [scene for scene in (maker(rng) for _ in range(12)) if scene.targets[:, 0].any()]
    assert len(scenes) > 8
    for features, targets in scenes:
        heard, labelled = features.max(1) > -128, targets[:, 0] > 0
        onsets = np.flatnonzero(np.diff(labelled.astype(int)) > 0) + 1
        assert np.mean(heard[np.minimum(onsets + 1, len(heard) - 1)] & ~heard[onsets - 4]) > 0.8


def test_alignments_come_back_from_a_checkpoint(beeps, tmp_path):
    assert not checkpoints.load_segments(tmp_path, [beeps])
    checkpoints.save_segments(tmp_path, [beeps])
    saved, beeps.segments = beeps.segments, None
    assert checkpoints.load_segments(tmp_path, [beeps])
    np.testing.assert_array_equal(beeps.segments, saved)
