"""The C keyword decoder: its phrase table, its generated source, and a way to run it alone."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

import msgspec
import numpy as np
from numpy.typing import NDArray

from harken.csource import Sources, render
from harken.errors import HarkenError
from harken.phonetics.inventory import INDEX
from harken.phonetics.outputs import OUTPUTS
from harken.phonetics.settings import MAX_PHRASES, MAX_STATES, DecoderSettings
from harken.toolchain import Program

_TABLE_VERSION = 1
_WORD_END, _CHAIN_END, _PHRASE_END = 0x40, 0x80, 0xC0
_TWINS_END = b"\0"
_EXP_STEPS = 128
_STEPS_PER_CALL = 1000


def _chain(pronunciation: str) -> bytes:
    states = bytearray()
    for word in pronunciation.split("|"):
        phonemes = [INDEX.get(phoneme, 0) for phoneme in word.split()]
        if not phonemes or 0 in phonemes:
            raise HarkenError(f"the pronunciation {pronunciation!r} is not ARPAbet")
        states += bytes([*phonemes[:-1], phonemes[-1] | _WORD_END])
    states[-1] += _CHAIN_END - _WORD_END
    return bytes(states)


def table(phrases: Sequence[Sequence[str]], twins: Sequence[Sequence[str]] = ()) -> bytes:
    """What NAME_load_phrases takes, from the pronunciations of each phrase and of its twins."""
    if not 1 <= len(phrases) <= MAX_PHRASES:
        raise HarkenError(f"a model listens for 1 to {MAX_PHRASES} phrases, not {len(phrases)}")
    if len(twins) > len(phrases):
        raise HarkenError("there are twins for more phrases than the model has")
    states = bytearray()
    for pronunciations, rivals in zip_longest(phrases, twins):
        if rivals:
            states += b"".join(map(_chain, rivals)) + _TWINS_END
        states += b"".join(map(_chain, pronunciations or [""]))
        states[-1] |= _PHRASE_END
    if len(states) > MAX_STATES:
        raise HarkenError(
            f"the phrases have {len(states)} phonemes and the decoder holds {MAX_STATES}; "
            "give fewer or shorter ones"
        )
    return bytes([_TABLE_VERSION, *states])


def table_of(settings: DecoderSettings) -> bytes:
    return table(settings.phrases, settings.twins or ())


def config(settings: DecoderSettings) -> dict[str, int | list[int]]:
    """The fields of harken_decoder_config_t."""
    weights = "spike_weight", "frame_weight", "context_weight", "blank_weight"
    costs = "poor", "pause", "fading", "zero_score"
    return {
        "nats_per_logit_q12": round(settings.nats_per_logit * 4096),
        **{field: round(16 * getattr(settings, field)) for field in (*weights, *costs)},
        "poor_times": settings.poor_times or 1,
        "gap_times": settings.gap_times or 1,
        "twin_margin": round(16 * (settings.twin_margin or 0)),
        "foreign": [round(16 * cost) for cost in settings.foreign],
        "no_pause": [round(16 * cost) for cost in settings.no_pause],
        # A geometric duration: staying for another step costs about 1 / mean.
        "wait": [round(16 * settings.duration_weight / steps) for steps in settings.mean_steps],
        "exp_q12": [round(4096 * math.exp(-cost / 16)) for cost in range(_EXP_STEPS)],
    }


def generate(settings: DecoderSettings, name: str) -> Sources:
    """NAME_decoder.h and .c."""
    values = {"name": name, "config": config(settings), "table": table_of(settings)}
    return {
        f"{name}_decoder.{suffix}": render("harken.phonetics", f"decoder.{suffix}.j2", **values)
        for suffix in ("h", "c")
    }


@cache
def _program(settings: DecoderSettings, on: str) -> Program:
    main = render("harken.phonetics", "program.c.j2", outputs=OUTPUTS)
    return Program(generate(settings, "model") | {"program.c": main}, on)


def program(settings: DecoderSettings, on: str = "host") -> Program:
    """The decoder by itself. It is given its phrases as it starts, so one build serves all."""
    return _program(msgspec.structs.replace(settings, phrases=(("AA",),), twins=()), on)


def decode(
    settings: DecoderSettings, outputs: NDArray[np.int8], on: str = "host"
) -> NDArray[np.uint8]:
    """Scores [steps, phrases] for the network's outputs [steps, OUTPUTS]."""
    count = len(settings.phrases)
    with program(settings, on).start() as session:
        session.run(table_of(settings), 1)
        scores = [
            session.run(outputs[first : first + _STEPS_PER_CALL], _STEPS_PER_CALL * count)
            for first in range(0, len(outputs), _STEPS_PER_CALL)
        ]
    return np.frombuffer(b"".join(scores), np.uint8).reshape(-1, count)
