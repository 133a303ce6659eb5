"""The UF2 format, which a bootloader takes as a file copied to its drive."""

import struct

_BLOCK = struct.Struct("<8I476sI")
_START_MAGIC, _END_MAGIC = (0x0A324655, 0x9E5D5157), 0x0AB16F30
_HAS_FAMILY = 0x2000
_PAYLOAD = 256


def to_uf2(image: bytes, address: int, family: int) -> bytes:
    offsets = range(0, len(image), _PAYLOAD)
    return b"".join(
        _BLOCK.pack(
            *_START_MAGIC,
            _HAS_FAMILY,
            address + offset,
            _PAYLOAD,
            index,
            len(offsets),
            family,
            image[offset : offset + _PAYLOAD].ljust(_PAYLOAD, b"\xff"),
            _END_MAGIC,
        )
        for index, offset in enumerate(offsets)
    )
