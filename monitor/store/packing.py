"""A list of addresses as one value. The crawler's worker processes use it, so it must not import SQLAlchemy."""

import zlib


def pack(urls: list[str]) -> bytes:
    return zlib.compress("\n".join(urls).encode(), 1)


def unpack(packed: bytes | None) -> list[str]:
    text = zlib.decompress(packed).decode() if packed else ""
    return text.split("\n") if text else []
