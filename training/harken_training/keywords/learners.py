"""The two ways to learn keywords: from scratch, or by tuning the phoneme model."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import keras

from harken.audio import SAMPLE_RATE
from harken_training import fitting
from harken_training.blocks import FOLDED, Tensor, window_and_stride
from harken_training.keywords.architectures import Architecture
from harken_training.keywords.batches import Batch
from harken_training.keywords.loss import OTHER_LABELS, StreamLoss
from harken_training.phonemes.network import STRIDE
from harken_training.synthesis.phrase import Phrase
from harken_training.tuning.judges import Judges


def _stream_loss(logits: keras.Model, design: Architecture) -> StreamLoss:
    return StreamLoss(logits, design.front_end.step / SAMPLE_RATE, design.firing)


class FromScratch:
    def __init__(self, design: Architecture, words: int, word_frames: int) -> None:
        self.logits = design.network(words + OTHER_LABELS, word_frames)
        self.window_and_stride = window_and_stride(self.logits)
        self._loss = _stream_loss(self.logits, design)

    def fit(self, batches: Iterator[Batch], steps: int, **options: Any) -> None:
        joined = map(self._loss.joined, batches)
        fitting.fit(self.logits, self._loss, joined, steps, last_native=FOLDED, **options)

    def finished(self) -> keras.Model:
        return self.logits


class OnBackbone:
    def __init__(
        self, design: Architecture, phrases: Sequence[Phrase | None], word_frames: int, seed: int
    ) -> None:
        self._judges = Judges(design.front_end, phrases, word_frames, seed, OTHER_LABELS)
        self.logits = self._judges.verdict
        self.window_and_stride = self._judges.head_frames, STRIDE
        self._loss = _stream_loss(self.logits, design)

    def fit(self, batches: Iterator[Batch], steps: int, **options: Any) -> None:
        def loss(network: keras.Model, stream: Tensor, labels: Tensor, ends: Tensor) -> Tensor:
            of_logits = partial(self._loss.of_logits, labels=labels, ends=ends)
            return self._judges.loss(network, stream, stream, of_logits)

        fitting.fit(self._judges.network, loss, map(self._loss.joined, batches), steps, **options)

    def finished(self) -> keras.Model:
        return self._judges.finished()


Learner = FromScratch | OnBackbone
