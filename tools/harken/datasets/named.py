"""Data that is downloaded once, by name."""

import tarfile
from dataclasses import dataclass
from pathlib import Path

from harken.errors import HarkenError
from harken.paths import cached_folder
from harken.progress import status


@dataclass(frozen=True)
class Download:
    """A tar archive on the web."""

    title: str
    url: str
    sha256: str
    licence: str

    def fetch(self) -> Path:
        """The folder in the cache that holds the unpacked archive."""
        return cached_folder("datasets", [self.sha256], self._unpack_into)

    def _unpack_into(self, folder: Path) -> None:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        unpack = pooch.Untar(extract_dir=str(folder))
        try:
            with status(f"Downloading {self.title}"):
                pooch.retrieve(self.url, self.sha256, ".archive", folder, processor=unpack)
        except (OSError, ValueError, tarfile.TarError) as error:
            raise HarkenError(
                f"cannot download {self.title} from {self.url}: {error}\n"
                "Try again, or unpack a copy yourself and name its folder."
            ) from error
        (folder / ".archive").unlink()


_TENSORFLOW = "https://storage.googleapis.com/download.tensorflow.org/data"
_OPENSLR = "https://www.openslr.org/resources/12"

# The checksums are those that torchaudio's loaders check.
NAMED = {
    "speech_commands": Download(
        "Speech Commands v0.02",
        f"{_TENSORFLOW}/speech_commands_v0.02.tar.gz",
        "af14739ee7dc311471de98f5f9d2c9191b18aedfe957f4a6ff791c709868ff58",
        "CC BY 4.0",
    ),
    "speech_commands_v1": Download(
        "Speech Commands v0.01",
        f"{_TENSORFLOW}/speech_commands_v0.01.tar.gz",
        "743935421bb51cccdb6bdd152e04c5c70274e935c82119ad7faeec31780d811d",
        "CC BY 4.0",
    ),
}

DEFAULT_CORPORA = (
    Download(
        "LibriSpeech dev-other",
        f"{_OPENSLR}/dev-other.tar.gz",
        "12661c48e8c3fe1de2c1caa4c3e135193bfb1811584f11f569dd12645aa84365",
        "CC BY 4.0",
    ),
    Download(
        "LibriSpeech test-other",
        f"{_OPENSLR}/test-other.tar.gz",
        "d09c181bba5cf717b3dee7d4d592af11a3ee3a09e08ae025c5506f6ebe961c29",
        "CC BY 4.0",
    ),
)
"""The background of a wake word, unless the user gives one."""
