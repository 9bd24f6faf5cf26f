"""A unified diff as lines for people to read."""

from itertools import groupby
from typing import NamedTuple

from rapidfuzz import distance

from constraints.findings import cut
from pages.elements import Span

LONGEST_LINE = 300  # characters; a minified page is all one line


class Line(NamedTuple):
    sign: str
    text: str
    marks: tuple[Span, ...]


def diff_lines(diff: str) -> list[Line]:
    """Without the two that name the file. Where lines replace as many others, what differs in each is marked."""
    lines: list[Line] = []
    body = (line for line in diff.split("\n")[2:-1] if not line.startswith("\\"))  # which is a note on line ends
    for changed, run in groupby(body, lambda line: line.startswith(("-", "+"))):
        texts = list(run)
        half = len(texts) // 2
        paired = changed and [text[0] for text in texts] == ["-"] * half + ["+"] * half
        for number, text in enumerate(texts):
            marks = [_differing(text[1:], texts[number - half][1:])] if paired else []
            sign = text[0] if text[0] in "+- " else ""
            lines.append(Line(sign, *cut(text.removeprefix(sign).rstrip("\r"), marks, LONGEST_LINE)))
    return lines


def _differing(text: str, other: str) -> Span:
    start = distance.Prefix.similarity(text, other)
    return start, len(text) - distance.Postfix.similarity(text[start:], other[start:])
