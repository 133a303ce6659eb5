"""How well a model does on recordings. Every figure comes from the int8 C."""

from harken.evaluation.accuracy import Confusion, confusion, one_event_share
from harken.evaluation.background import Background, FalseAccepts, listen_to_background
from harken.evaluation.trials import Recall, listen_to_trials, trials

__all__ = [
    "Background",
    "Confusion",
    "FalseAccepts",
    "Recall",
    "confusion",
    "listen_to_background",
    "listen_to_trials",
    "one_event_share",
    "trials",
]
