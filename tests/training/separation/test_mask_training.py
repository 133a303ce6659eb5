import numpy as np

from harken import audio
from harken.separation.features import BANDS, CONTEXT, FRAMES
from harken_training.bank import AudioBank
from harken_training.separation import network
from harken_training.separation.mixtures import BATCH, Mixtures
from tests.tones import LOW, tone


def test_the_loss_rewards_the_mask_that_keeps_the_speech(tmp_path):
    audio.write_wav(tmp_path / "speech.wav", tone(LOW, 5))
    audio.write_wav(tmp_path / "noise.wav", tone(4000, 5))
    banks = ([AudioBank.from_files([tmp_path / name])] for name in ("speech.wav", "noise.wav"))
    batch = next(Mixtures(*banks, seed=0).batches())

    def loss(kept):
        mask = np.tile(kept.astype(np.float32), (1, BATCH * FRAMES, 1))
        return float(network.loss(lambda stream, training: mask, *batch))

    near_the_tone = np.abs(np.arange(BANDS) - LOW * 512 / 16000) < 8
    assert loss(near_the_tone) < -10 < loss(np.ones(BANDS)) < loss(~near_the_tone)


def test_the_network_masks_each_frame_that_has_its_context():
    features = np.zeros((1, 3 + 2 * CONTEXT, 2 * BANDS), np.float32)
    assert network.build()(features).shape == (1, 3, BANDS)
