"""What the phoneme network's outputs mean. Each group is the logits of one softmax."""

from harken.phonetics.inventory import PHONEMES

_COUNT = len(PHONEMES)

HALVES = slice(0, 2 * _COUNT)
"""The phoneme being said, at 2 * index in its first half and one further in its second."""
BEFORE = slice(2 * _COUNT, 3 * _COUNT)
"""The phoneme before it."""
AFTER = slice(3 * _COUNT, 4 * _COUNT)
"""The phoneme after it."""
SPIKES = slice(4 * _COUNT, 5 * _COUNT)
"""As in CTC: each phoneme once, at a step of the network's choice, and otherwise index 0."""
OUTPUTS = 5 * _COUNT

LAG_FRAMES = 20
"""An output describes the frame this far before the newest that the network has seen."""
