"""What a model folder stores about its keyword decoder."""

from typing import Annotated

import msgspec
from msgspec import UNSET, UnsetType

MAX_PHRASES = 12
MAX_STATES = 240
FALSE_ACCEPTS_PER_HOUR = 0.7

Weight = Annotated[float, msgspec.Meta(ge=0, le=1)]
Nats = Annotated[float, msgspec.Meta(ge=0, le=15)]


class DecoderSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The phrases, and the costs that harken_decoder.h describes, in nats."""

    phrases: tuple[tuple[str, ...], ...]
    """For each label its pronunciations, as in "HH EY | M AA R V IH N"."""
    nats_per_logit: Annotated[float, msgspec.Meta(gt=0, le=1)]
    """The scale of the network's output."""
    mean_steps: Annotated[
        tuple[Annotated[float, msgspec.Meta(ge=1)], ...], msgspec.Meta(min_length=40, max_length=40)
    ]
    """How long each phoneme lasts."""
    spike_weight: Weight = 0.25
    frame_weight: Weight = 0.7
    context_weight: Weight = 0.4
    blank_weight: Annotated[float, msgspec.Meta(ge=0, le=4)] = 1
    duration_weight: Weight = 0.2
    poor: Nats = 6
    foreign: tuple[Nats, Nats] = (2.5, 0.5)
    pause: Nats = 0.2
    no_pause: tuple[Nats, Nats] = (7, 3.5)
    fading: Nats = 2
    zero_score: Annotated[float, msgspec.Meta(ge=1, le=15)] = 12
    # Left unset, these stay out of the fingerprint by which a flashed board is known.
    poor_times: Annotated[int, msgspec.Meta(ge=1, le=8)] | UnsetType = UNSET
    gap_times: Annotated[int, msgspec.Meta(ge=1, le=32)] | UnsetType = UNSET
    twin_margin: Annotated[float, msgspec.Meta(gt=0, le=15)] | UnsetType = UNSET
    """Phrases get twins only where this is set."""
    twins: tuple[tuple[str, ...], ...] | UnsetType = UNSET
    """For each label the pronunciations that must not fire it."""
