"""A model from samples to events: its generated C, and running that C."""

from harken.pipeline.listener import Event, Listener
from harken.pipeline.loading import load, load_network
from harken.pipeline.model import Classification, Model

__all__ = ["Classification", "Event", "Listener", "Model", "load", "load_network"]
