"""A model that can be run."""

import zlib
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from harken.audio import to_pcm
from harken.csource import Sources, render
from harken.errors import HarkenError
from harken.model.info import MAX_LABELS, ModelInfo, Source
from harken.paths import PACKAGE_DIR, cached_folder
from harken.pipeline import clips
from harken.pipeline.generating import Generated, generate
from harken.pipeline.listener import Event, Listener
from harken.toolchain import Program

if TYPE_CHECKING:
    from harken.compiler import Network

THEN_SECONDS = 4.0


class Classification(NamedTuple):
    label: str
    score: float


@cache
def _generator_code() -> list[bytes]:
    """Everything that has a say in the generated C, as a key to the cache of it."""
    packages = ("compiler", "detection", "frontend", "phonetics", "pipeline")
    paths = [path for package in packages for path in (PACKAGE_DIR / package).rglob("*")]
    return [
        path.read_bytes()
        for path in sorted([*paths, PACKAGE_DIR / "csource.py"])
        if path.is_file() and path.suffix != ".pyc"
    ]


@dataclass(frozen=True, eq=False)
class Model:
    """Front end, network and detector. Its methods may be called from several threads."""

    info: ModelInfo
    tflite: bytes = field(repr=False)
    _: KW_ONLY
    name: str = "model"
    folder: Path | None = None
    then: "Model | None" = None
    """A model that listens for `then_seconds` after each of this one's events."""
    then_seconds: float = THEN_SECONDS
    gate: bool = False
    """Compute only while the room is not quiet."""
    _programs: dict[tuple[str, str], Program] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.then and not self.then.info.front_end.shares_with(self.info.front_end):
            raise HarkenError(
                f"{self.origin} and {self.then.origin} cannot share a front end, because they were "
                "trained on different features; train one again with the other's"
            )
        if len(self.labels) > MAX_LABELS:
            raise HarkenError(f"the two models have more than {MAX_LABELS} labels between them")

    @property
    def origin(self) -> str:
        """How to name the model in a message."""
        return str(self.folder or self.name)

    @property
    def parts(self) -> list["Model"]:
        return [self, self.then] if self.then else [self]

    @property
    def labels(self) -> list[str]:
        return [label for part in self.parts for label in part.info.labels]

    @property
    def keywords(self) -> list[str]:
        return [label for part in self.parts for label in part.info.keywords]

    @property
    def takes_phrases(self) -> bool:
        """Whether its C can be given other phrases as it runs."""
        return bool(self.info.decoder) and not self.then

    @property
    def credits(self) -> list[Source]:
        """The corpora and voices behind the weights."""
        return list(dict.fromkeys(source for part in self.parts for source in part.info.sources))

    def with_threshold(self, threshold: float | None) -> "Model":
        """With one threshold for every keyword; None keeps their own."""
        if threshold is None:
            return self
        if not 0 <= threshold <= 1:
            raise HarkenError(f"a threshold is from 0 to 1, not {threshold}")
        detector = self.info.detector.with_threshold(threshold)
        info = msgspec.structs.replace(self.info, detector=detector)
        return replace(self, info=info, then=self.then and self.then.with_threshold(threshold))

    def threshold_bytes(self) -> list[int]:
        """Per label, as the C detector takes them."""
        infos = [part.info for part in self.parts]
        return [byte for info in infos for byte in info.detector.threshold_bytes(info.labels)]

    @property
    def _identity(self) -> list[bytes]:
        """Everything that decides the events."""
        settings = [
            (part.info.labels, part.info.front_end, part.info.detector, part.info.decoder)
            for part in self.parts
        ]
        encoded = msgspec.json.encode([settings, self.then_seconds, self.gate])
        return [encoded, *(part.tflite for part in self.parts)]

    @property
    def fingerprint(self) -> int:
        """The same for any thresholds, since a board's can change as it runs."""
        return zlib.crc32(b"".join(self.with_threshold(0)._identity))

    @cached_property
    def network(self) -> "Network":
        from harken.compiler import Network

        file = str(self.folder / "model.tflite") if self.folder else self.name
        return Network.from_bytes(self.tflite, file)

    def sources(self, name: str) -> Sources:
        """NAME.h, NAME.c and the other generated files, without the runtime's headers."""
        return generate(self, name).sources

    @cached_property
    def _listener_code(self) -> Generated:
        def write(folder: Path) -> None:
            code = generate(self, "model")
            code.sources["listener.c"] = render(
                "harken.pipeline", "listener.c.j2", frame_samples=self.info.front_end.step
            )
            (folder / "code").write_bytes(msgspec.msgpack.encode(code))

        folder = cached_folder("generated", [*_generator_code(), self.name, *self._identity], write)
        return msgspec.msgpack.decode((folder / "code").read_bytes(), type=Generated)

    @property
    def step_samples(self) -> int:
        """Samples from one row of scores to the next."""
        return self._listener_code.step_samples

    def program(self, on: str = "host", compiler: str = "zig") -> Program:
        if (on, compiler) not in self._programs:
            self._programs[on, compiler] = Program(self._listener_code.sources, on, compiler)
        return self._programs[on, compiler]

    def listen(
        self,
        *,
        on: str = "host",
        compiler: str = "zig",
        threshold: float | None = None,
        profile: bool | str = False,
    ) -> Listener:
        """Start a stream that is fed piece by piece."""
        session = self.program(on, compiler).start(profile)
        listener = Listener(session, self.labels, self.info.front_end.step)
        if threshold is not None:
            listener.set_thresholds(self.with_threshold(threshold).threshold_bytes())
        return listener

    def detect(
        self, samples: ArrayLike, *, on: str = "host", threshold: float | None = None
    ) -> list[Event]:
        """The events in a whole recording, 16 kHz mono: int16, or floats from -1 to 1."""
        with self.listen(on=on, threshold=threshold) as listener:
            return listener.feed(samples) + listener.finish()

    def scores(self, samples: ArrayLike, *, on: str = "host") -> NDArray[np.uint8]:
        """Every step's scores, [steps, labels], from 0 to 255 and before smoothing."""
        with self.listen(on=on) as listener:
            return listener.feed_with_scores(samples)[1]

    def classify(self, samples: ArrayLike, *, on: str = "host") -> Classification:
        """The best label of a short clip."""
        if self.then or self.gate:
            raise HarkenError("clips are classified by one model, without a gate")
        scores = self.scores(clips.pad(to_pcm(samples)), on=on)
        label, score = clips.pool(self.info, scores / 255, self.step_samples)
        return Classification(label, round(score, 3))
