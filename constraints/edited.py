"""Lists and quotes every visible change between two versions of a page."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import distance

from constraints.findings import LONGEST_QUOTE, Quote, cut, quote
from pages.edits.align import PassagePair, align
from pages.page import Link, Page, Passage, Span
from pages.terms import terms_of

_SPACES_OR_SIGN = re.compile(r"\s+|\S")


class LinkChange(NamedTuple):
    """A link that has a new target."""

    old: Link
    new: Link


def page_changes(old: Page, new: Page) -> list[PassagePair | LinkChange]:
    """Lists the passages that were edited, added or removed, and then the links with a new target."""
    pairs = align(old, new)
    edited = {pair.old: pair.new for pair in pairs if pair.old and pair.new}
    lost: dict[str, deque[Link]] = defaultdict(deque)  # by what their passage says now
    for link in _links_only_in(old, new):
        passage = passage_of(link)
        lost[edited.get(passage, passage).text].append(link)
    gained = _links_only_in(new, old)
    links = (LinkChange(was.popleft(), link) for link in gained if (was := lost[passage_of(link).text]))
    return [*pairs, *(change for change in links if change.old.href != change.new.href)]


def passage_of(link: Link) -> Passage:
    return link.element.page.passage_at(link.element.start)


def quote_change(change: PassagePair | LinkChange, url: str, longest: int = LONGEST_QUOTE) -> Quote:
    """Quotes a passage or link as it is and as it was, with the differences marked."""
    if isinstance(change, LinkChange):
        before, after = (quote(link.element, target=link.href) for link in change)
        return replace(after, was=before.text, was_marks=before.marks)
    old, new = (passage.text if passage else "" for passage in change)
    marks = [((0, len(old)), (0, len(new)))]
    if change.old and change.new:
        marks = differing_spans(change.old.live, change.new.live, change.new.page.language)
    was, was_marks = cut(old, (span for span, _ in marks), longest)
    return Quote(url, *cut(new, (span for _, span in marks), longest), was=was, was_marks=was_marks)


def quote_changes(old: Page, new: Page) -> tuple[Quote, ...]:
    return tuple(replace(quote_change(change, new.url), title=new.title) for change in page_changes(old, new))


def differing_spans(old: str, new: str, language: str = "") -> list[tuple[Span, Span]]:
    """Returns the spans in which two texts differ, in whole words, values and signs. Case and punctuation count."""
    return differing_units(list(_units(old, language)), list(_units(new, language)), joined_within=1)


def differing_units(old: Sequence[str], new: Sequence[str], joined_within: int) -> list[tuple[Span, Span]]:
    """Returns the spans in which two texts, given in pieces, differ. Spans only `joined_within` apart are joined."""
    old_starts, new_starts = ([0, *accumulate(map(len, units))] for units in (old, new))
    found: list[tuple[Span, Span]] = []
    # With the hint, the time grows with the number of differences, not with the square of the length.
    for edit in distance.Levenshtein.opcodes(old, new, score_hint=1):
        if edit.tag != "equal":
            old_start, new_start = old_starts[edit.src_start], new_starts[edit.dest_start]
            if found and old_start - found[-1][0][1] <= joined_within:
                (old_start, _), (new_start, _) = found.pop()
            found.append(((old_start, old_starts[edit.src_end]), (new_start, new_starts[edit.dest_end])))
    return found


def _units(text: str, language: str) -> Iterator[str]:
    at = 0
    for term in terms_of(text, language):
        yield from _SPACES_OR_SIGN.findall(text, at, term.start)
        yield text[term.start : term.end]
        at = term.end
    yield from _SPACES_OR_SIGN.findall(text, at)


def _links_only_in(page: Page, other: Page) -> Iterator[Link]:
    """Yields the links of a page that the other does not have with the same words and target."""
    others = Counter((link.element.text, link.href) for link in other.links)
    for link in page.links if page.passages else ():
        others[link.element.text, link.href] -= 1
        if others[link.element.text, link.href] < 0:
            yield link
