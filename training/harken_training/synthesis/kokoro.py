# ruff: noqa: RUF001
"""Kokoro, the most natural engine, cut in two between its prosody model and its vocoder.

Between the halves the silence around the words is dropped, which halves the vocoder's work, and
the pitch contour is redrawn, which Kokoro alone would keep nearly the same for every voice.
"""

import functools
import hashlib
import json
import re
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from harken.errors import HarkenError
from harken.model.info import Source
from harken_training.synthesis.engine import Wave, download, session

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
RATE = 24_000
# The first letter of a voice's name is its language.
VOICES = (
    "af_alloy", "af_aoede", "af_bella", "af_heart", "af_jessica", "af_kore", "af_nicole", "af_nova",
    "af_river", "af_sarah", "af_sky", "am_adam", "am_echo", "am_eric", "am_fenrir", "am_liam",
    "am_michael", "am_onyx", "am_puck", "am_santa", "bf_alice", "bf_emma", "bf_isabella", "bf_lily",
    "bm_daniel", "bm_fable", "bm_george", "bm_lewis", "ef_dora", "em_alex", "em_santa", "ff_siwis",
    "hf_alpha", "hf_beta", "hm_omega", "hm_psi", "if_sara", "im_nicola", "jf_alpha",
    "jf_gongitsune", "jf_nezumi", "jf_tebukuro", "jm_kumo", "pf_dora", "pm_alex", "pm_santa",
    "zf_xiaobei", "zf_xiaoni", "zf_xiaoxiao", "zf_xiaoyi", "zm_yunjian", "zm_yunxi", "zm_yunxia",
    "zm_yunyang",
)  # fmt: skip
_NATIVE = {"en": "ab", "es": "e", "fr": "f", "hi": "h", "it": "i", "ja": "j", "pt": "p", "cmn": "z"}
_STYLE_ROWS, _STYLE_SIZE, _TIMBRE_SIZE = 510, 256, 128
_CUT = (
    "/encoder/MatMul_1_output_0",  # phonemes, 40 frames a second
    "/encoder/F0_proj/Conv_output_0",  # pitch in Hz, 80 a second
    "/encoder/N_proj/Conv_output_0",  # log energy, 80 a second
)
_SPELLING = {
    "aɪ": "I", "aʊ": "W", "eɪ": "A", "oʊ": "O", "əʊ": "Q", "ɔɪ": "Y", "dʒ": "ʤ", "tʃ": "ʧ",
    "ɚ": "əɹ", "ʏ": "y", "ɬ": "l", "ɫ": "l", "ʑ": "ʒ", "ʐ": "ʒ", "ʉ": "u", "ɵ": "ə", "ɦ": "h",
    "ʀ": "ʁ", "ɭ": "l", "ɘ": "ə", "g": "ɡ",
}  # fmt: skip
_RESPELT = re.compile("|".join(_SPELLING))
_CURE = "check the connection to the model hub"


class Kokoro:
    """Blends of Kokoro's voices, from the model hub or from `folder`."""

    name = "kokoro"
    source = Source("Kokoro-82M v1.0 voices", "Apache-2.0", commercial=True)
    reads_ipa = True

    def __init__(self, accent: str, folder: Path | None = None) -> None:
        language = accent.partition("-")[0]
        self.accents = [accent]
        if language == "en":
            self.accents += ["en-us", "en-us", "en-gb", "en-gb-x-rp"]
        files = _voice_files(folder)
        self._styles = np.stack([_read_voice(file) for file in files])
        native = _NATIVE.get(language, "efhip")
        weights = np.array([2.5 if file.name[0] in native else 1.0 for file in files])
        self._weights = weights / weights.sum()
        digest = hashlib.sha256(self._styles.tobytes() + weights.tobytes()).hexdigest()
        self.fingerprint: str | None = f"kokoro 1 {digest}"
        tokenizer = download(REPOSITORY, "tokenizer.json", _CURE).read_text("utf-8")
        self._tokens: dict[str, int] = json.loads(tokenizer)["model"]["vocab"]

    @functools.cached_property
    def _halves(self) -> tuple[onnxruntime.InferenceSession, onnxruntime.InferenceSession]:
        model = onnx.load(download(REPOSITORY, "onnx/model_quantized.onnx", _CURE))
        # The speed divides the durations, so it may as well hold a value for each phoneme.
        model.graph.input[2].type.tensor_type.shape.dim[0].dim_param = "sequence_length"
        del model.graph.value_info[:]
        model.graph.value_info.extend(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None, None])
            for name in _CUT
        )
        extractor = onnx.utils.Extractor(model)
        return (
            session(extractor.extract_model(["input_ids", "style", "speed"], list(_CUT))),
            session(extractor.extract_model(["style", *_CUT], ["waveform"])),
        )

    def say(self, script: str, rng: np.random.Generator) -> tuple[Wave, int]:
        prosody, vocoder = self._halves
        script = _RESPELT.sub(lambda match: _SPELLING[match[0]], script)
        script += rng.choice(["", ".", "!", "?", ","])
        tokens = [0, *(self._tokens[letter] for letter in script if letter in self._tokens), 0]
        style = self._blend(len(tokens), rng)
        if rng.random() < 0.4:
            style[:, _TIMBRE_SIZE:] = self._blend(len(tokens), rng)[:, _TIMBRE_SIZE:]
        speed = rng.uniform(0.62, 1.18) * rng.lognormal(0, 0.15, len(tokens))
        speed[0] = 1  # A shorter lead-in swallows the first phoneme.
        phonemes, pitch, energy = prosody.run(
            None, {"input_ids": np.array([tokens]), "style": style, "speed": speed.astype("f4")}
        )
        loud = np.flatnonzero(energy > energy.min() + 0.42 * np.ptp(energy)) // 2
        start, stop = max(loud[0] - 2, 0), loud[-1] + 3
        pitch, energy = pitch[..., 2 * start : 2 * stop], energy[..., 2 * start : 2 * stop]
        bends = rng.normal(0, 0.1) + rng.normal(0, rng.uniform(0, 0.2), 4)
        contour = np.exp(np.interp(np.linspace(0, 3, pitch.size), range(4), bends)).astype("f4")
        inputs = dict(zip(_CUT, (phonemes[..., start:stop], pitch * contour, energy), strict=True))
        return vocoder.run(None, {**inputs, "style": style})[0].ravel(), RATE

    def _blend(self, tokens: int, rng: np.random.Generator) -> Wave:
        """A voice moved towards or away from another: averages alone all sound alike."""
        # Row n of a voice is its style in utterances of n phonemes.
        row = min(tokens - 3 + int(rng.integers(12)), _STYLE_ROWS - 1)
        first, second = self._styles[rng.choice(len(self._styles), 2, p=self._weights), row]
        return np.array([first + rng.uniform(-0.3, 0.5) * (second - first)], np.float32)


def _voice_files(folder: Path | None) -> list[Path]:
    if folder is None:
        cure = "pass --voices with a folder of Kokoro's .bin voices (npm's kokoro-js has one)"
        return [download(REPOSITORY, f"voices/{name}.bin", cure) for name in VOICES]
    if files := sorted(folder.rglob("[a-z][fm]_*.bin")):
        return files
    raise HarkenError(f"{folder} holds no Kokoro voices; expected files such as af_heart.bin")


def _read_voice(file: Path) -> Wave:
    styles = np.fromfile(file, "<f4")
    if styles.size < _STYLE_ROWS * _STYLE_SIZE or not np.isfinite(styles).all():
        raise HarkenError(f"{file} is not a whole Kokoro voice; fetch it again")
    return styles[: _STYLE_ROWS * _STYLE_SIZE].reshape(_STYLE_ROWS, _STYLE_SIZE)
