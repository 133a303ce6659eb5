"""The named networks, each with the front end and the way of training that suit it."""

from collections.abc import Callable
from dataclasses import dataclass

import keras

from harken.frontend import LOG_MEL, FrontEndSettings
from harken_training.augment import Conditions
from harken_training.keywords import networks
from harken_training.keywords.batches import Variation
from harken_training.keywords.loss import Firing


@dataclass(frozen=True, kw_only=True)
class Architecture:
    front_end: FrontEndSettings
    network: Callable[[int, int], keras.Model]
    """From the number of outputs and the frames of a long word."""
    conditions: Conditions
    variation: Variation
    firing: Firing
    most_steps: int


ARCHITECTURES = {
    # PCAN flattens formants and swallows the ends of words: plain log-mel makes fewer mistakes.
    "streaming": Architecture(
        front_end=LOG_MEL,
        network=networks.streaming,
        conditions=Conditions(
            emphasis=0.5,
            room=0.25,
            noise=0.85,
            snr_db=(2, 44),
            white_share=0.4,
            recorded_share=0.35,
            colour=0.3,
            level_db=(-48, -4),
            overload=0.16,
            overload_db=(-4, 14),
        ),
        variation=Variation(),
        firing=Firing(),
        most_steps=16_000,
    ),
    # So few weights have none to spare for hard conditions.
    "small-cnn": Architecture(
        front_end=FrontEndSettings(window=512, step=500, bands=32, floor_db=-90),
        network=networks.small_cnn,
        conditions=Conditions(
            emphasis=0.5,
            room=0.05,
            noise=1,
            snr_db=(25, 75),
            colour=0,
            level_db=(-38, -10),
            overload=0,
        ),
        variation=Variation(masks=False),
        firing=Firing(smoothing_steps=1, allowed_seconds=(-0.2, 0.6), false_alarm_weight=0.2),
        most_steps=24_000,
    ),
}
