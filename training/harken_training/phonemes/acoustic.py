"""Trains the streaming network, which also aligns its own training data."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np

from harken.frontend import LOG_MEL, MICRO, FrontEndSettings
from harken.progress import console
from harken_training.augment import Augmenter, Conditions
from harken_training.fitting import learning_rates
from harken_training.phonemes import checkpoints, network
from harken_training.phonemes.alignment import realign
from harken_training.phonemes.fitting import Trainer
from harken_training.phonemes.scenes import SceneMaker
from harken_training.phonemes.speech import Labelled

_CONDITIONS = Conditions(
    room=0.35,
    noise=0.75,
    snr_db=(3, 33),
    white_share=0.1,
    recorded_share=0.6,
    level_db=(-48, -8),
    overload=0.22,
    overload_db=(-2, 14),
)
# Without gain control, the network must learn for itself that level and colour mean nothing.
CONDITIONS = {
    MICRO: _CONDITIONS,
    LOG_MEL: replace(
        _CONDITIONS, colour=0.7, level_db=(-56, -8), overload=0.4, overload_db=(0, 14)
    ),
}
_PEAK_RATE = 8e-3
_ROUND = 1000
_REALIGN_AT = 0.25


def train(
    training: Sequence[Labelled],
    validation: Sequence[Labelled],
    augmenter: Augmenter,
    front_end: FrontEndSettings,
    *,
    batches: int,
    work: Path,
) -> keras.Model:
    """Resumes from `work` if it can. Leaves both sets of utterances aligned."""
    model, done = checkpoints.load_model(work) or (network.build(), 0)
    everything = [*training, *validation]

    def align(aligner: keras.Model, heard_through: FrontEndSettings) -> None:
        realign(aligner, heard_through, everything)
        checkpoints.save_segments(work, everything)

    if not checkpoints.load_segments(work, everything):
        align(network.shipped(MICRO), MICRO)
    trainer = Trainer(model, front_end, seed=done + 1)
    schedule = learning_rates(_PEAK_RATE, batches)
    for first in range(done, batches, _ROUND):
        if first - _ROUND < _REALIGN_AT * batches <= first:
            align(model, front_end)
        part = schedule[first : first + _ROUND]
        if first == done:
            # The optimiser's moments are not saved.
            part = part * np.minimum(np.arange(1, len(part) + 1, dtype=np.float32) / 100, 1)
        loss = trainer.run(SceneMaker(training, augmenter, front_end), part)
        checkpoints.save_model(work, model, first + len(part))
        console.print(f"Batch {first + len(part)} of {batches}: loss {loss:.3f}")
    return model
