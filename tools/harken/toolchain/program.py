"""C sources that implement harken_program.h, built for one target."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from harken.csource import Sources
from harken.errors import HarkenError
from harken.toolchain.build import build, build_image, build_library, harness
from harken.toolchain.compilers import sanitizer_command
from harken.toolchain.host import HostSession, SanitizedSession, load_library
from harken.toolchain.session import Session

if TYPE_CHECKING:
    from harken.toolchain.image import Image


class Program:
    """Builds every .c file of `sources`, unless the cache has the result.

    `sanitize` runs it on the host under the address and undefined-behaviour sanitizers.
    `flags` go to the compiler last, as in ["-DHARKEN_PLAIN"].
    """

    def __init__(
        self,
        sources: Sources,
        target: str = "host",
        compiler: str = "zig",
        sanitize: bool = False,
        flags: Sequence[str] = (),
    ) -> None:
        if sanitize and target != "host":
            raise HarkenError(f"the sanitizers run on the host only, not on {target}")
        self.target, self._sanitize = target, sanitize
        if sanitize:
            command = [*sanitizer_command(), *flags]
            self.path = build(sources | harness("sanitized_main.c"), command, "program")
        elif target == "host":
            self.path = build_library(sources, compiler, flags=flags)
            self._library = load_library(self.path)
        else:
            self.path = build_image(
                sources, target, compiler, flags, script="program.ld", entry="harken_program_run"
            )

    def start(self, profile: bool | str = False) -> Session:
        """Starts from a fresh state. Sessions are independent of each other.

        `profile` fills in the session's `functions`: for all of them, or for those whose names
        match a regular expression, each then including the other functions that it calls.
        """
        if self._sanitize:
            return SanitizedSession(self.path)
        if self.target == "host":
            return HostSession(self._library)
        from harken.toolchain.emulated import EmulatedSession

        return EmulatedSession(self.image, self.target, "." if profile is True else profile or "")

    @cached_property
    def image(self) -> "Image":
        if self.target == "host":
            raise HarkenError("a host program has no image; choose a target such as cortex-m4")
        from harken.toolchain.image import Image

        return Image.read(self.path)

    @property
    def flash(self) -> int:
        """Bytes of code and constants, with the library routines that they call."""
        return self.image.flash

    @cached_property
    def state_size(self) -> int:
        with self.start() as session:
            return session.state_size
