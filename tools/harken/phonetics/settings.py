"""What a model folder stores about its keyword decoder."""

import msgspec

MAX_PHRASES = 12


class DecoderSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The phrases to listen for, in the order of the model's labels."""

    output_scale: float
    """Nats per step of the network's int8 outputs."""
    phrases: tuple[tuple[str, ...], ...]
    """Each phrase's pronunciations, as ARPAbet with "|" between words."""
