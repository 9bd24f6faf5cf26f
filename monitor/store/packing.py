"""A list of addresses as one value: a row for each link would be most of the database."""

import zlib


def pack(urls: list[str]) -> bytes:
    return zlib.compress("\n".join(urls).encode(), 1)


def unpack(packed: bytes | None) -> list[str]:
    text = zlib.decompress(packed).decode() if packed else ""
    return text.split("\n") if text else []
