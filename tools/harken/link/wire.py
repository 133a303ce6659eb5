"""Framing: a message and its CRC-32, escaped and delimited as in SLIP. See harken_wire.h."""

import zlib

MAX_MESSAGE = 482

_END, _ESCAPE = b"\xc0", b"\xdb"
_ESCAPED_END, _ESCAPED_ESCAPE = b"\xdb\xdc", b"\xdb\xdd"
_CRC_SIZE = 4
_MAX_ESCAPED = 2 * (MAX_MESSAGE + _CRC_SIZE)


def _crc(message: bytes) -> bytes:
    return zlib.crc32(message).to_bytes(_CRC_SIZE, "little")


def frame(message: bytes) -> bytes:
    body = message + _crc(message)
    return _END + body.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END) + _END


class Deframer:
    """Finds the messages in a stream of bytes, however it is cut up and whatever lies between."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *pieces, unfinished = (self._unfinished + data).split(_END)
        self._unfinished = unfinished[: _MAX_ESCAPED + 1]  # any longer is as surely not a frame
        messages = []
        for piece in filter(None, pieces):
            body = piece.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
            message, crc = body[:-_CRC_SIZE], body[-_CRC_SIZE:]
            if 0 < len(message) <= MAX_MESSAGE and crc == _crc(message):
                messages.append(message)
        return messages
