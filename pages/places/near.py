"""Reads and writes a place's `near`: the words that pick one line, or one stretch of it, out of an element."""

import re
from collections.abc import Iterator
from itertools import product

from pages.former import FORMER_LABEL, former_among
from pages.page import Page, Span
from pages.places.tuning import LONGEST_NEAR, LONGEST_STRETCH
from pages.spans import values_within
from pages.values import ValueKind
from pages.words import locate_words

STAR = "*"


def find_near(near: str, page: Page, within: Span, kind: ValueKind | None = None) -> list[Span]:
    """Finds the spans that `near` can mean. Without a star, each is a line or, given a kind, the value beside it."""
    start, end = within
    text = page.text[start:end]
    head, star, tail = near.partition(STAR)
    if star:
        opening = rf"{_literal(head)}\s*" if head.strip() else "^"
        closing = rf"\s*{_literal(tail)}" if tail.strip() else "$"
        matches = re.finditer(rf"{opening}(\S.{{0,{LONGEST_STRETCH}}}?)(?={closing})", text, re.I | re.M)
        return [(start + match.start(1), start + match.end(1)) for match in matches]
    found = [(start + match.start(), start + match.end()) for match in re.finditer(_literal(near), text, re.I)]
    if kind:
        values = [value for words in found if (value := _value_beside(page, words, within, kind))]
        if values:
            return list(dict.fromkeys(values))
    return list(dict.fromkeys(_line_at(page, at, within) for at, _ in found))


def describe(page: Page, span: Span, within: Span) -> str | None:
    """Writes a `near` that means this span alone. It leaves out values where it can, since those change."""
    tries = (*_own_words(page, span, within), *_surroundings(page, span, within))
    return next((near for near in tries if find_near(near, page, within) == [span]), None)


def _literal(text: str) -> str:
    """Builds a pattern for the text's words with any spacing, which does not match inside a longer word."""
    text = text.strip()
    opening = r"(?<![a-z0-9])" if re.match(r"[a-zA-Z0-9]", text) else ""
    closing = r"(?![a-z])" if re.search(r"[a-zA-Z]$", text) else ""
    return opening + r"\s*".join(map(re.escape, text.split())) + closing


def _line_at(page: Page, position: int, within: Span) -> Span:
    passage = page.passage_at(position)
    return max(passage.start, within[0]), min(passage.end, within[1])


def _value_beside(page: Page, words: Span, within: Span, kind: ValueKind) -> Span | None:
    """Finds the first value after the words in their line, else the last before them, else the next line's first.

    A former value is passed over, unless the words are what calls it so.
    """
    start, end = _line_at(page, words[0], within)
    choices = values_within(page, words[0], end, kind)
    if not choices and (earlier := values_within(page, start, words[1], kind)):
        return max(earlier.keys() - former_among(page.live, earlier) or earlier)
    if not choices and end < within[1]:
        choices = values_within(page, *_line_at(page, end + 1, within), kind)
    is_asked_for = FORMER_LABEL.search(page.text, *words)
    former = set() if is_asked_for else former_among(page.live, choices)
    return min(choices.keys() - former or choices, default=None)


def _own_words(page: Page, span: Span, within: Span) -> list[str]:
    """Returns the opening words of a span, if it is a whole line without values."""
    if span != _line_at(page, span[0], within) or values_within(page, *span):
        return []
    return _openings(page.text[span[0] : span[1]])[1:]


def _surroundings(page: Page, span: Span, within: Span) -> Iterator[str]:
    start, end = span
    line = _line_at(page, start, within)
    before, after = (max(within[0], start - LONGEST_NEAR), start), (end, min(within[1], end + LONGEST_NEAR))
    clear_from = max((value[1] for value in values_within(page, *before)), default=before[0])
    clear_to = min((value[0] for value in values_within(page, *after)), default=after[1])
    if span == line and (values := values_within(page, *span)):
        # A line with values goes by the words between them, wherever it moves among the lines.
        edges = [start, *(edge for value in values for edge in value), end]
        runs = (page.text[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True))
        yield from (near for run in runs for near in _openings(run) if locate_words(near))
    for left, right in ((clear_from, clear_to), (before[0], after[1])):
        # At the edge of a line no words are needed.
        heads = [""] * (start == line[0]) + _endings(page.text[left:start])
        tails = [""] * (end == line[1]) + _openings(page.text[end:right])
        pairs = sorted(product(enumerate(heads), enumerate(tails)), key=lambda pair: pair[0][0] + pair[1][0])
        yield from (f"{head} {STAR} {tail}".strip() for (_, head), (_, tail) in pairs if head or tail)


def _openings(text: str) -> list[str]:
    """Returns the first one, two, four… words of a text."""
    text = text.partition(STAR)[0][:LONGEST_NEAR]
    ends = [word.end for word in locate_words(text)] or [len(text)]
    return _tidy(text[:end] for end in _doubling(ends))


def _endings(text: str) -> list[str]:
    text = text.rpartition(STAR)[2]
    starts = [word.start for word in reversed(locate_words(text))] or [0]
    return _tidy(text[start:] for start in _doubling(starts))


def _doubling(items: list[int]) -> list[int]:
    return [items[min(count, len(items)) - 1] for count in (1, 2, 4, 8, len(items))]


def _tidy(texts: Iterator[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))
