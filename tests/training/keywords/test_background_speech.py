import keras
import numpy as np
import pytest

from harken import audio, frontend
from harken.errors import HarkenError
from harken_training.fitting import MOST_BATCHES_AHEAD
from harken_training.keywords.background import read_background
from harken_training.keywords.calibration import HIGHEST, LOWEST, Negatives
from harken_training.keywords.mining import Miner
from tests.tones import HIGH, LOW, scene, tone, tone_model

SECONDS = 3


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    """Twenty recordings, one for each share. All have the low tone; the even ones say so."""
    folder = tmp_path_factory.mktemp("background")
    for number in range(20):
        audio.write_wav(folder / f"{number:02}.wav", scene(SECONDS, (1.5, LOW)))
        (folder / f"{number:02}.txt").write_text("LIE BELOW" if number % 2 else "Lie low!")
    return read_background([folder], ["low", "high"])


def test_training_never_draws_on_what_is_held_back(speech):
    training, held_back = speech
    rng = np.random.default_rng(0)
    starts = np.array([training.somewhere(rng, 16000) for _ in range(400)])
    used = {*(starts // training.share_samples), *((starts + 15999) // training.share_samples)}
    assert used == set(range(20)) - set(held_back.shares)


def test_hours_are_counted_and_transcripts_excuse(speech):
    negatives = Negatives.recorded(tone_model(), speech[1])
    assert negatives.hours * 3600 == pytest.approx(4 * SECONDS, abs=0.2)
    assert negatives.per_hour(0.5) * negatives.hours == pytest.approx(2)


def test_the_threshold_is_the_lowest_that_keeps_the_rate():
    model = tone_model()
    scores = np.zeros((3600 * 16000 // model.step_samples, 2), np.uint8)
    for number, peak in enumerate([150, 170, 190, 250]):
        scores[1000 * (number + 1) :][:10, number % 2] = peak
    negatives = Negatives(model, [(0, scores)])
    chosen = [round(255 * negatives.threshold_for(rate)) for rate in (9, 2, 1, 0)]
    assert chosen == [LOWEST, 170, 190, HIGHEST]


def test_the_miner_finds_what_fires_and_is_not_in_a_transcript(speech):
    settings = frontend.LOG_MEL
    network = keras.Sequential([keras.Input((None, 40)), keras.layers.Dense(4)])
    weights = np.zeros((40, 4))
    for output, hertz in enumerate([LOW, HIGH]):
        weights[frontend.features(settings, tone(hertz))[0].argmax(), output] = 30
    network.set_weights([weights, np.zeros(4)])
    miner = Miner(network, settings, speech[0], steps=1000, seed=0)
    miner.after_step(60)
    assert miner.moments(60 + MOST_BATCHES_AHEAD) == []
    recordings, times = np.divmod(np.array(miner.moments(999)) / 16000, SECONDS)
    assert set(recordings % 2) == {1}
    assert times == pytest.approx(1.65, abs=0.2)


def test_a_few_seconds_are_no_background(tmp_path):
    audio.write_wav(tmp_path / "short.wav", scene(5))
    with pytest.raises(HarkenError, match=r"short\.wav is too short"):
        read_background([tmp_path / "short.wav"], ["low"])
