"""Phrases for a board that runs a phoneme model, as the link takes them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from harken.errors import HarkenError
from harken.frontend import LOG_MEL, MICRO, FrontEndSettings
from harken.link.messages import Identity
from harken.model.folder import INFO
from harken.phonetics.advice import Advice
from harken.phonetics.decoder import table_of
from harken.phonetics.settings import FALSE_ACCEPTS_PER_HOUR
from harken.pipeline import Model, load
from harken.pipeline.phrases import PHONEME_MODELS, phrase_model


class BoardPhrases:
    """Thresholds belong to one phoneme model, and the board says which it has."""

    def __init__(
        self, texts: Sequence[str], say: Sequence[str], on_advice: Callable[[Advice], object]
    ) -> None:
        """`texts` are phrases, or the name of one folder that `harken phrase` wrote."""
        self._texts, self._say, self._per_hour = texts, say, FALSE_ACCEPTS_PER_HOUR
        self._on_advice = on_advice
        self._models: dict[FrontEndSettings, Model] = {}
        if len(texts) == 1 and os.path.isfile(Path(texts[0], INFO)):  # noqa: PTH113  (any text is safe)
            self._adopt(load(texts[0]))
        elif paths := [text for text in texts if "/" in text or "\\" in text]:
            raise HarkenError(
                f"{paths[0]} is no phrase; a folder must exist and be the only --phrase"
            )
        else:
            self._model(LOG_MEL)  # A mistake should not wait for a board.

    def model_for(self, board: Identity) -> Model:
        return self._model(LOG_MEL if board.hears_log_mel else MICRO)

    def packed_for(self, board: Identity) -> bytes:
        model = self.model_for(board)
        assert model.info.decoder
        names = b"".join(label.encode() + b"\0" for label in model.labels)
        counted_thresholds = bytes([len(model.labels), *model.threshold_bytes()])
        return counted_thresholds + names + table_of(model.info.decoder)

    def _adopt(self, model: Model) -> None:
        if not model.info.decoder:
            raise HarkenError(f"{model.origin} was not made by `harken phrase`; build and flash it")
        recipe = model.info.recipe
        self._texts, self._say = model.labels, recipe.get("say", ())
        self._per_hour = recipe.get("false_accepts_per_hour", self._per_hour)
        self._models[model.info.front_end] = model

    def _model(self, front_end: FrontEndSettings) -> Model:
        if front_end not in self._models:
            self._models[front_end], advice = phrase_model(
                self._texts,
                say=self._say,
                false_accepts_per_hour=self._per_hour,
                base=PHONEME_MODELS[front_end],
            )
            for each in advice:
                self._on_advice(each)
        return self._models[front_end]
