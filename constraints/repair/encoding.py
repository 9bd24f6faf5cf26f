"""Makes changes to a document's characters in its bytes, so that no other byte changes."""

from bisect import bisect_right

from w3lib.encoding import to_unicode

from constraints.repair.correction import Splice, spliced
from pages.markup.source import Source

_LONGEST_CHARACTER = 4  # bytes
_SHIFTING = "iso2022"  # the meaning of a byte depends on those before it, so a stretch cannot be encoded alone


def encoded(source: Source, splices: list[Splice]) -> bytes:
    body, encoding = source.page.document.body, source.encoding
    if encoding.startswith(_SHIFTING):
        return spliced(source.text, splices).encode(encoding, "xmlcharrefreplace")
    bom = len(to_unicode(body, encoding)) - len(source.text)
    # A file in plain ASCII may be served under any encoding, so it stays in ASCII.
    alphabet = "ascii" if body.isascii() else encoding

    parts, at, position = [], 0, -bom
    for (start, end), text in sorted(splices, key=lambda splice: splice.span):
        first = _after(body, at, start - position, encoding)
        parts += [body[at:first], "".join(_writable(character, alphabet) for character in text).encode(encoding)]
        at, position = _after(body, first, end - start, encoding), end
    return b"".join(parts) + body[at:]


def _after(body: bytes, start: int, count: int, encoding: str) -> int:
    """Where so many characters end. Asking the decoder is right for invalid bytes too, which no encoder gives back."""
    ends = range(start, min(start + _LONGEST_CHARACTER * count, len(body)) + 1)
    return ends[bisect_right(ends, count, key=lambda end: len(to_unicode(body[start:end], encoding))) - 1]


def _writable(character: str, encoding: str) -> str:
    """Itself, or a character reference if the encoding does not give it back."""
    survives = to_unicode(character.encode(encoding, "ignore"), encoding) == character
    return character if survives and (character.isascii() or encoding != "ascii") else f"&#{ord(character)};"
