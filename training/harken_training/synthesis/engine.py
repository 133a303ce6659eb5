"""What the synthesis engines have in common."""

from pathlib import Path
from typing import Protocol

import huggingface_hub
import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from harken.errors import HarkenError
from harken.model.info import Source

Wave = NDArray[np.float32]


class Engine(Protocol):
    """A synthesizer that draws a new speaker and delivery from `rng` for each utterance."""

    name: str
    source: Source
    accents: list[str]
    """The eSpeak NG voices whose IPA it reads."""
    fingerprint: str | None
    """Changes whenever its output would; None if speaking is cheaper than caching."""
    reads_ipa: bool

    def say(self, script: str, rng: np.random.Generator) -> tuple[Wave, int]:
        """Samples and their rate."""
        ...


def download(repository: str, name: str, cure: str) -> Path:
    """A file of the model hub, fetched once."""
    cached = huggingface_hub.try_to_load_from_cache(repository, name)
    try:
        return Path(
            cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(repository, name)
        )
    except Exception as error:  # The hub's errors share no narrower base.
        reason = str(error).strip().partition("\n")[0]
        raise HarkenError(f"cannot fetch {name} of {repository} ({reason}); {cure}") from error


def session(model: onnx.ModelProto) -> onnxruntime.InferenceSession:
    """A single-threaded session: utterances are short, so they run side by side instead."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
