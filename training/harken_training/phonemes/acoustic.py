"""Trains the streaming network, which also aligns its own training data."""

from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np

from harken.progress import console
from harken_training.augment import Augmenter, Conditions
from harken_training.fitting import learning_rates
from harken_training.phonemes import checkpoints, network
from harken_training.phonemes.alignment import realign
from harken_training.phonemes.fitting import Trainer
from harken_training.phonemes.scenes import Pool, SceneMaker
from harken_training.phonemes.speech import Labelled

CONDITIONS = Conditions(
    room=0.35,
    noise=0.75,
    snr_db=(3, 33),
    white_share=0.1,
    recorded_share=0.6,
    level_db=(-48, -8),
    overload=0.22,
    overload_db=(-2, 14),
)
_PEAK_RATE = 8e-3
_FIRST_BATCHES = 1500
_ROUND = 1000
_REALIGN_AT = 0.25
_POOL_HOURS = 50
_SCENES_PER_BATCH = 0.6


def _first_aligner(speech: Sequence[Labelled], augmenter: Augmenter) -> keras.Model:
    """A short run on the utterances that came with boundaries or, if few did, the shipped model."""
    given = [one for one in speech if one.given]
    if len(given) < 500:
        return network.shipped()
    model = network.build()
    trainer = Trainer(model, Pool(_POOL_HOURS), np.random.default_rng(0))
    trainer.run(SceneMaker(given, augmenter), learning_rates(_PEAK_RATE, _FIRST_BATCHES), 2)
    return model


def train(
    training: Sequence[Labelled],
    validation: Sequence[Labelled],
    augmenter: Augmenter,
    *,
    batches: int,
    work: Path,
) -> keras.Model:
    """Resumes from `work` if it can. Leaves both sets of utterances aligned."""
    model, done = checkpoints.load_model(work) or (_first_aligner(training, augmenter), 0)
    everything = [*training, *validation]

    def align() -> None:
        realign(model, everything)
        checkpoints.save_segments(work, everything)

    if not checkpoints.load_segments(work, everything):
        align()
    trainer = Trainer(model, Pool(_POOL_HOURS), np.random.default_rng(done + 1))
    schedule = learning_rates(_PEAK_RATE, batches)
    for first in range(done, batches, _ROUND):
        if first - _ROUND < _REALIGN_AT * batches <= first:
            align()
        part = schedule[first : first + _ROUND]
        if first == done:
            # The optimiser's moments are not saved.
            part = part * np.minimum(np.arange(1, len(part) + 1, dtype=np.float32) / 100, 1)
        loss = trainer.run(SceneMaker(training, augmenter), part, _SCENES_PER_BATCH)
        checkpoints.save_model(work, model, first + len(part))
        console.print(f"Batch {first + len(part)} of {batches}: loss {loss:.3f}")
    return model
