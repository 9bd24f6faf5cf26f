"""The claims of a page, and the keys under which the same claim is found on other pages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from discovery.suspects import tuning
from pages.archive import edition_of, is_archive, latest_year, records_the_past
from pages.context import context_of, in_frame
from pages.elements import Passage, Span
from pages.page import Page
from pages.values import Value, ValueKind
from pages.volatile import is_volatile
from pages.words import words

CONTACTS = frozenset({ValueKind.PHONE, ValueKind.EMAIL})
_SENTENCE = re.compile(r"\S.*?(?:(?<=[a-z]{4}|\d\d\d\d)[.!?](?= [A-Z])|[。！？]| [|·•] |$)")


class Claim(NamedTuple):
    """A sentence, or a labelled line, that states values."""

    passage: Passage
    values: tuple[Value, ...]
    words: tuple[str, ...]  # outside the values, with those of its label

    @property
    def shape(self) -> int:
        """Shared by claims that are worded alike, whatever their values. Editions differ on purpose."""
        telling = {word for word in self.words if len(word) >= tuning.SHORTEST_KEY_WORD or not word.isascii()}
        longest = sorted(telling or set(self.words), key=lambda word: (-len(word), word))
        if longest and len(longest[0]) > 2:
            del longest[tuning.KEY_WORDS :]
        kinds = [value.kind.value for value in self.values]
        # A person's own "Phone:" is not the footer's.
        where = "frame" if len(self.words) < 2 and in_frame(self.passage) else ""
        return _digest(*longest, *kinds, where, edition_of(self.passage.page.url))

    @property
    def variant(self) -> int:
        return _digest(*(value.exact for value in self.values))


def claims_of(page: Page) -> dict[int, Claim]:
    """By shape. A shape that the page states with several values is a column of a table, and is left out."""
    if is_archive(page):
        return {}
    by_shape: dict[int, list[Claim]] = defaultdict(list)
    for passage in page.passages:
        for claim in _claims_in(passage):
            by_shape[claim.shape].append(claim)
    single = {shape: found[0] for shape, found in by_shape.items() if len({claim.variant for claim in found}) == 1}
    ranked = sorted(single.items(), key=lambda item: _rank(item[1]))[: tuning.MOST_CLAIMS]
    return {shape: claim for shape, claim in ranked if not records_the_past(claim.passage)}


def is_bare(value: Value) -> bool:
    """A number with no unit, or a version. Most are sections, counts and examples."""
    return value.kind is ValueKind.VERSION or (value.kind is ValueKind.NUMBER and not value.unit)


def _claims_in(passage: Passage) -> Iterator[Claim]:
    if passage.element.tag in ("pre", "title") or not passage.values:
        return
    is_inner = min(passage.index, len(passage.page.passages) - passage.index) > tuning.EDGE_LINES
    if is_inner and all(is_bare(value) and not latest_year(value.text) for value in passage.values):
        return
    for start, end in _sentences(passage):
        values = [value for value in passage.values if start <= value.start < end]
        if not values or len(values) > tuning.MOST_VALUES:
            continue
        edges = [start, *(edge for value in values for edge in (value.start, value.end)), end]
        own = words(" ".join(passage.live[left:right] for left, right in zip(edges[::2], edges[1::2], strict=True)))
        if all(map(is_bare, values)) and not (len(own) >= tuning.SENTENCE_WORDS or (own and in_frame(passage))):
            continue
        steady = tuple(value for value in values if not is_volatile(passage, (value.start, value.end)))
        said = own if len(own) > 1 else [*_label(passage), *own]
        if steady and (said or (values[0].kind in CONTACTS and in_frame(passage))):
            yield Claim(passage, steady, tuple(said))


def _sentences(passage: Passage) -> Iterator[Span]:
    return (match.span() for match in _SENTENCE.finditer(passage.live))


def _label(passage: Passage) -> list[str]:
    context = context_of(passage)
    above = passage.page.passages[passage.index - 1] if passage.index else None
    if context.label or not above or above.values or len(above.text) > tuning.LONGEST_LABEL:
        return words(f"{context.label} {context.column}")
    return words(above.text)


def _rank(claim: Claim) -> tuple[bool, bool]:
    return not any(value.kind in CONTACTS for value in claim.values), all(map(is_bare, claim.values))


def _digest(*parts: str) -> int:
    """It fits SQLite's integers."""
    return xxh3_64_intdigest("\n".join(parts).encode(errors="replace")) >> 1
