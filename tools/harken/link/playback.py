"""Sends a recording through a board, in place of its microphone, to compare it with the host."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from harken import audio
from harken.errors import HarkenError
from harken.link.connection import Connection
from harken.link.messages import Detection, Identity, Message, Request
from harken.link.records import Comparison, Output
from harken.link.wire import MAX_MESSAGE
from harken.pipeline import Event, Model, load
from harken.pipeline.loading import shipped_models
from harken.progress import track

_CHUNK_SAMPLES = (MAX_MESSAGE - 2) // 2


class Playback:
    """A task for the monitor. `model` and `then` name what the board was built with, and
    `phrases` gives the model whose phrases it has been sent since."""

    def __init__(
        self,
        path: Path,
        output: Output,
        *,
        model: str | None = None,
        then: str | None = None,
        phrases: Callable[[Identity], Model] | None = None,
    ) -> None:
        self.comparison: Comparison | None = None
        self._path, self._output = path, output
        self._model, self._then, self._phrases = model, then, phrases
        self._samples = sum(map(len, audio.blocks(path)))  # so that a bad file fails at once

    def _host_model(self, identity: Identity) -> Model:
        name = self._model or identity.model
        if not self._model and name not in shipped_models() and not Path(name).is_dir():
            raise HarkenError(f"the board runs {name!r}; give its folder with --model")
        for gate in (False, True):
            model = load(name, then=self._then, gate=gate)
            if model.fingerprint == identity.fingerprint:
                return replace(self._phrases(identity), gate=gate) if self._phrases else model
        raise HarkenError(
            f"the board was not built from {model.origin}; give the --model, and any --then, "
            "that it was built with"
        )

    def __call__(self, connection: Connection) -> None:
        connection.forget_labels()
        connection.request(Request.HELLO)
        labels = connection.await_labels()
        assert connection.identity
        with self._host_model(connection.identity).listen() as listener:
            listener.set_thresholds([label.threshold for label in labels])
            expected = [
                event for block in audio.blocks(self._path) for event in listener.feed(block)
            ]
        heard = self._send(connection)
        connection.request(Request.HELLO)
        self.comparison = Comparison(
            file=str(self._path),
            equal=heard == expected,
            board=[event._asdict() for event in heard],
            host=[event._asdict() for event in expected],
        )
        self._output(self.comparison)

    def _send(self, connection: Connection) -> list[Event]:
        start = connection.request(Request.PLAY).clock
        heard: list[Event] = []

        def collect(message: Message) -> None:
            if isinstance(message, Detection):
                heard.append(Event.from_c(message.clock - start, message.label, message.score))

        chunks = audio.regrouped(audio.blocks(self._path), _CHUNK_SAMPLES)
        with connection.also_to(collect):
            for chunk in track(chunks, "Playing", total=-(-self._samples // _CHUNK_SAMPLES)):
                pcm = chunk.astype("<i2").tobytes()
                if not connection.request(Request.PLAY_AUDIO, pcm).accepted:
                    raise HarkenError("the board tired of waiting for audio; try again")
        return heard
