import keras
import numpy as np
import pytest

from harken import HarkenError, audio, frontend
from harken.frontend import LOG_MEL
from harken_training.background import CHUNK_SAMPLES, Background
from harken_training.fitting import MOST_BATCHES_AHEAD
from harken_training.mining import Miner, Searches
from tests.tones import HIGH, LOW, scene, tone


def numbered(folder, count):
    """Files that are each one chunk long, and at a level that is their number."""
    for number in range(count):
        audio.write_wav(folder / f"{number:02}.wav", np.full(CHUNK_SAMPLES, number, np.int16))
    return [folder]


def test_held_back_audio_and_the_phrase_itself_never_reach_training(tmp_path):
    (tmp_path / "00.txt").write_text("Well, HEY Marvin's here")
    (tmp_path / "30.txt").write_text("they marvined")
    chunks = Background(numbered(tmp_path, 40), ["hey marvin"], LOG_MEL, 300)
    rng = np.random.default_rng(0)
    trained = {level for _ in range(1000) for level in chunks.stretch(rng, 100_000)[[0, -1]]}
    held = np.concatenate(list(chunks.held_back_audio(most_hours=1)))
    assert len(held) == 8 * CHUNK_SAMPLES
    assert not trained & {0, *np.unique(held)}
    assert 30 in trained


def test_half_a_minute_still_has_a_part_held_back_and_fills_any_stretch(tmp_path):
    chunks = Background(numbered(tmp_path, 4), ["go"], LOG_MEL, 30)
    assert np.unique(*chunks.held_back_audio(most_hours=1)).tolist() == [3]
    stretch = chunks.stretch(np.random.default_rng(0), 3 * CHUNK_SAMPLES)
    assert (len(stretch), len(np.unique(stretch))) == (3 * CHUNK_SAMPLES, 1)


def test_too_little_background_is_refused_with_the_cause(tmp_path):
    with pytest.raises(HarkenError, match="only 18 s; give 30 s"):
        Background(numbered(tmp_path, 2), ["go", "stop"], LOG_MEL, 30)
    (tmp_path / "00.txt").write_text("Go!")
    with pytest.raises(HarkenError, match="9 s besides recordings whose transcript has go or stop"):
        Background([tmp_path], ["go", "stop"], LOG_MEL, 30)


def test_the_miner_hands_out_what_fires_from_a_fixed_batch_on(tmp_path):
    for number in range(10):
        audio.write_wav(tmp_path / f"{number}.wav", scene(9, (4, LOW if number % 2 else HIGH)))
    network = keras.Sequential([keras.Input((None, 40)), keras.layers.Dense(1)])
    weights = np.zeros((40, 1))
    for hertz, weight in (LOW, 1), (HIGH, -1):
        weights[frontend.features(LOG_MEL, tone(hertz))[0].argmax()] = weight
    network.set_weights([weights, np.zeros(1)])
    searches, rng = Searches(steps=frozenset([5]), most_hours=1, kept=3), np.random.default_rng(0)
    miner = Miner(Background([tmp_path], ["low"], LOG_MEL, 60), network, searches, rng)
    miner.after_step(5)
    counts = [miner.count for _ in miner.feeding(iter(range(100)))]
    assert counts.index(3) == 5 + MOST_BATCHES_AHEAD + 1
    recordings, samples = np.divmod([miner.hard_moment(rng).sample for _ in range(30)], 9 * 16000)
    assert set(recordings % 2) == {1}
    assert samples / 16000 == pytest.approx(4.05, abs=0.3)
