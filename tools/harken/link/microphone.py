"""Judging a microphone by the levels that its board reports five times a second."""

from collections import deque

from harken.link.messages import Status

OK = "ok"
ADVICE = {
    OK: "the microphone sounds right",
    "dead": "the microphone is dead: every sample is the same; "
    "check its power, its data pin and its left/right setting",
    "garbled": "the microphone gives loud noise without a pause, as raw PDM bits or a wrong I2S "
    "format do; check its type and wiring",
    "clipping": "the microphone is clipping; lower --gain",
    "quiet": "the microphone is too quiet, if anyone has spoken; raise --gain",
}

_WINDOW = 10
_FLAT_AFTER_SPEECH = 50
"""Recordings and noise gates have seconds of digital silence between words."""
_SPEECH_DB = -50
"""Louder than this, something has been heard. Models are trained on speech near -25 dB."""
_GARBLE_DB = -13
_CLIPPED_SHARE = 0.01


class MicrophoneCheck:
    def __init__(self) -> None:
        self._recent: deque[Status] = deque(maxlen=_WINDOW)
        self._heard_speech = False
        self._flat = 0

    def update(self, status: Status) -> str | None:
        """A key of ADVICE, or None while it is too early to say."""
        if status.count:
            self._recent.append(status)
            self._flat = self._flat + 1 if status.lowest == status.highest else 0
            self._heard_speech |= status.level_db > _SPEECH_DB
        recent = self._recent
        if len(recent) < _WINDOW:
            return None
        if self._flat >= (_FLAT_AFTER_SPEECH if self._heard_speech else _WINDOW):
            return "dead"
        if all(past.level_db > _GARBLE_DB for past in recent):
            return "garbled"
        if any(past.clipped > _CLIPPED_SHARE * past.count for past in recent):
            return "clipping"
        return OK if self._heard_speech else "quiet"
