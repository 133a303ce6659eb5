"""The binding to eSpeak NG. The library keeps global state, so one lock guards every call."""

import ctypes
import functools
import threading

import espeakng_loader
import numpy as np
from numpy.typing import NDArray

from harken.errors import HarkenError

_SYNCHRONOUS, _DO_NOT_EXIT = 2, 0x8000
_UTF8, _PHONEME_INPUT, _IPA_OUTPUT = 1, 0x100, 2
_RATE, _PITCH, _PITCH_RANGE = 1, 3, 4

_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
_lock = threading.Lock()


class _Voice(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("languages", ctypes.c_char_p),
        ("identifier", ctypes.c_char_p),
        ("traits", ctypes.c_ubyte * 4),
        ("score", ctypes.c_int),
        ("spare", ctypes.c_void_p),
    )


class _Engine:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(espeakng_loader.get_library_path())
        self.library.espeak_TextToPhonemes.restype = ctypes.c_char_p
        self.library.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_Voice))
        data = espeakng_loader.get_data_path()
        self.sample_rate: int = self.library.espeak_Initialize(
            _SYNCHRONOUS, 0, data.encode(), _DO_NOT_EXIT
        )
        if self.sample_rate <= 0:
            raise HarkenError(f"eSpeak NG cannot load {data}; reinstall espeakng-loader")
        self.chunks: list[bytes] = []
        self.callback = _Callback(self._receive)
        self.library.espeak_SetSynthCallback(self.callback)
        self.voice = ""

    def _receive(self, samples: int | None, count: int, _events: int | None) -> int:
        if samples:
            self.chunks.append(ctypes.string_at(samples, 2 * count))
        return 0

    def identifiers(self, language: str) -> list[str]:
        listing = self.library.espeak_ListVoices(ctypes.byref(_Voice(languages=language.encode())))
        found: list[str] = []
        while listing[len(found)]:
            found.append(listing[len(found)].contents.identifier.decode().replace("\\", "/"))
        return found

    def voices(self, language: str) -> list[str]:
        return [name for name in self.identifiers(language) if not name.startswith(("mb/", "!v/"))]

    def select(self, voice: str) -> None:
        if voice == self.voice:
            return
        self.voice = ""
        if self.library.espeak_SetVoiceByName(voice.encode()):
            # Some language codes, such as en-gb, name no voice file.
            language, plus, variant = voice.partition("+")
            names = self.voices(language)
            if not names or self.library.espeak_SetVoiceByName(
                f"{names[0]}{plus}{variant}".encode()
            ):
                raise HarkenError(f"eSpeak NG has no voice {voice!r}; use a code such as en-us")
        self.voice = voice


_engine = functools.cache(_Engine)


def voices(language: str) -> list[str]:
    """The voices (accents) of a language code such as "en", best first."""
    with _lock:
        return _engine().voices(language)


def variants() -> list[str]:
    """The timbres that can follow any voice, as in "en-us+f3"."""
    with _lock:
        return sorted(name.removeprefix("!v/") for name in _engine().identifiers("variant"))


def ipa(text: str, voice: str = "en-us") -> str:
    """The IPA of `text` with stress marks, words apart, and no punctuation."""
    encoded = ctypes.create_string_buffer(text.encode())
    cursor = ctypes.c_void_p(ctypes.addressof(encoded))
    clauses = []
    with _lock:
        engine = _engine()
        engine.select(voice)
        while cursor.value:
            clauses.append(
                engine.library.espeak_TextToPhonemes(ctypes.byref(cursor), _UTF8, _IPA_OUTPUT)
            )
    return " ".join(b" ".join(clauses).decode().split())


def speak(
    text: str, voice: str = "en-us", *, rate: int = 175, pitch: int = 50, pitch_range: int = 50
) -> tuple[NDArray[np.int16], int]:
    """Samples and their rate for `text`, which may hold eSpeak phonemes in [[brackets]].

    `rate` is in words a minute; `pitch` and `pitch_range` run from 0 to 100.
    """
    encoded = text.encode()
    with _lock:
        engine = _engine()
        engine.select(voice)
        for parameter, value in ((_RATE, rate), (_PITCH, pitch), (_PITCH_RANGE, pitch_range)):
            engine.library.espeak_SetParameter(parameter, int(value), 0)
        engine.library.espeak_ng_SetRandSeed(ctypes.c_long(1))
        engine.chunks.clear()
        size = ctypes.c_size_t(len(encoded) + 1)
        if engine.library.espeak_Synth(encoded, size, 0, 1, 0, _UTF8 | _PHONEME_INPUT, None, None):
            raise HarkenError(f"eSpeak NG could not say {text!r} in the voice {voice!r}")
        return np.frombuffer(b"".join(engine.chunks), np.int16), engine.sample_rate
