"""Piper voices, by their name on the model hub or as a local .onnx file."""

import functools
import hashlib
import json
import re
import unicodedata
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx.helper import make_node

from harken.errors import HarkenError
from harken.model.info import Source
from harken_training.synthesis.engine import Wave, download, session

REPOSITORY = "rhasspy/piper-voices"
ENGLISH = ("en_US-ljspeech-medium", "en_US-john-medium")
_PUBLIC_DOMAIN = (*ENGLISH, "en_GB-cori-high")
_NOISE_SIZE = 1 << 18  # 192 channels of 15 seconds


class Piper:
    """One voice; if it has many speakers, each utterance draws one."""

    reads_ipa = True

    def __init__(self, voice: str) -> None:
        self._model, settings = _locate(voice)
        self.name = self._model.stem
        known = self.name in _PUBLIC_DOMAIN
        licence = "public domain" if known else "see the voice's MODEL_CARD"
        self.source = Source(f"Piper voice {self.name}", licence, commercial=known)
        try:
            config = json.loads(settings.read_text("utf-8"))
            self._tokens: dict[str, list[int]] = config["phoneme_id_map"]
            self._rate: int = config["audio"]["sample_rate"]
            self._speakers: int = config["num_speakers"]
            self.accents = [config["espeak"]["voice"]]
        except (OSError, ValueError, KeyError) as error:
            raise HarkenError(f"{settings} does not describe a Piper voice ({error})") from error
        with self._model.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        self.fingerprint: str | None = f"piper 1 {digest}"

    @functools.cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return session(_with_noise_input(onnx.load(self._model)))

    def say(self, script: str, rng: np.random.Generator) -> tuple[Wave, int]:
        script = unicodedata.normalize("NFD", script) + rng.choice([".", ".", "!", "?", ","])
        tokens = [
            token
            for letter in "^" + script
            if letter in self._tokens
            for token in self._tokens[letter] + self._tokens["_"]
        ] + self._tokens["$"]
        sound_noise, length, duration_noise = rng.uniform((0.4, 0.85, 0.5), (0.9, 1.5, 1.1))
        inputs = {
            "input": np.array([tokens]),
            "input_lengths": np.array([len(tokens)]),
            "scales": np.array([sound_noise, length, duration_noise], np.float32),
            "noise": rng.standard_normal(_NOISE_SIZE, np.float32),
        }
        if self._speakers > 1:
            inputs["sid"] = rng.integers(self._speakers, size=1)
        return self._session.run(None, inputs)[0].ravel(), self._rate


def _locate(voice: str) -> tuple[Path, Path]:
    if voice.endswith(".onnx"):
        return Path(voice), Path(f"{voice}.json")
    parts = re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", voice)
    if not parts:
        raise HarkenError(f"{voice!r} is no Piper voice; give a name like {ENGLISH[0]} or a .onnx")
    name = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{voice}.onnx"
    cure = "check the voice's name and the connection to the model hub"
    return download(REPOSITORY, name, cure), download(REPOSITORY, f"{name}.json", cure)


def _with_noise_input(model: onnx.ModelProto) -> onnx.ModelProto:
    """Makes the graph take its random numbers from an input, so that a seed fixes the output."""
    graph = model.graph
    graph.input.append(onnx.helper.make_tensor_value_info("noise", onnx.TensorProto.FLOAT, [None]))
    graph.initializer.extend(
        onnx.numpy_helper.from_array(np.array([value]), name)
        for name, value in (("noise_start", 0), ("noise_rank", 1))
    )
    nodes = []
    for node in graph.node:
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        out = node.output[0]
        nodes += [
            make_node("Shape", node.input, [f"{out}/shape"]),
            make_node("Size", node.input, [f"{out}/size"]),
            make_node("Reshape", [f"{out}/size", "noise_rank"], [f"{out}/stop"]),
            make_node("Slice", ["noise", "noise_start", f"{out}/stop"], [f"{out}/flat"]),
            make_node("Reshape", [f"{out}/flat", f"{out}/shape"], [out]),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
    return model
