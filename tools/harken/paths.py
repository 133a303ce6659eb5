"""Where Harken's own files are, and how folders are written without ever being half there."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from harken.errors import HarkenError

PACKAGE_DIR = Path(__file__).resolve().parent
_INCOMING = ".incoming"


def project_dir() -> Path:
    """The folder with CMakeLists.txt, firmware/ and models/: in the wheel, or the checkout."""
    bundled = PACKAGE_DIR / "bundled"
    return bundled if bundled.is_dir() else PACKAGE_DIR.parents[1]


def firmware_dir() -> Path:
    return project_dir() / "firmware"


def models_dir() -> Path:
    return project_dir() / "models"


def cache_dir() -> Path:
    return Path(os.environ.get("HARKEN_CACHE") or platformdirs.user_cache_path("harken")).absolute()


def digest(parts: Iterable[str | bytes]) -> str:
    combined = hashlib.sha256()
    for part in parts:
        combined.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return combined.hexdigest()[:24]


def cached_folder(
    kind: str, key_parts: Iterable[str | bytes], build: Callable[[Path], object]
) -> Path:
    """The cache's folder for this key, which `build` fills the first time.

    `build` works in a folder that is renamed afterwards, so it must not store that path.
    """
    folder = cache_dir() / kind / digest(key_parts)
    if not folder.is_dir():
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                with staged_folder(folder) as stage:
                    build(stage)
    return folder


def check_replaceable(destination: Path, marker: str | None) -> None:
    """Refuse a destination that holds anything but an earlier output, known by its `marker`."""
    if destination.exists() and not destination.is_dir():
        raise HarkenError(f"{destination} is a file; name a folder to write to")
    if destination.is_dir() and not (marker and (destination / marker).exists()):
        visible = [path.name for path in destination.iterdir() if not path.name.startswith(".")]
        if visible:
            raise HarkenError(
                f"{destination} holds other files, such as {min(visible)}; "
                "name a new or empty folder"
            )


def finish_replacing(destination: Path) -> None:
    """Move in the rest of an output that was whole when its writer was killed."""
    incoming = destination / _INCOMING
    if not incoming.is_dir():
        return
    for path in [path for path in incoming.rglob("*") if path.is_file()]:
        target = destination / path.relative_to(incoming)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
    shutil.rmtree(incoming)


@contextmanager
def staged_folder(destination: Path, *, marker: str | None = None) -> Iterator[Path]:
    """Yield an empty folder whose contents take their place in `destination` on success.

    Whatever else the user keeps in `destination` stays there.
    """
    destination = destination.resolve()
    finish_replacing(destination)
    check_replaceable(destination, marker)
    exists = destination.exists()
    beside = destination if exists else destination.parent
    beside.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".harken-", dir=beside) as scratch:
        stage = Path(scratch) / "new"
        stage.mkdir()
        yield stage
        # This one rename decides between the old contents and the new.
        stage.rename(destination / _INCOMING if exists else destination)
        finish_replacing(destination)
