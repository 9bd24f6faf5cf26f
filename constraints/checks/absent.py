"""Finds where a page has a text that must be absent, and makes the finding for that."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from constraints.constraint import Constraint
from constraints.findings import Finding, Quote, quote
from constraints.kinds import Kind
from pages.message import say, say_count
from pages.page import Page, Passage, Span
from pages.phrases import Phrase


def mentions(phrase: Phrase, page: Page) -> list[Quote]:
    """Quotes each place where a page says a phrase."""
    marks: dict[Passage, set[Span]] = defaultdict(set)
    for passage, span in phrase.find(page):
        marks[passage].add(span)
    return [*(quote(passage, spans) for passage, spans in marks.items()), *_over_line_breaks(phrase, page)]


def _over_line_breaks(phrase: Phrase, page: Page) -> Iterator[Quote]:
    """Quotes the elements in which a phrase runs over a line break, as an address may."""
    for element, (first, *rest) in groupby(page.passages, lambda passage: passage.element):
        lines = page.live[first.start : rest[-1].end] if rest else ""
        if lines and phrase.may_be_in(text := lines.replace("\n", " ")):
            shift = first.start - element.start
            spans = phrase.spans(text, page.language)
            if broken := [(start + shift, end + shift) for start, end in spans if "\n" in lines[start:end]]:
                yield quote(element, broken)


def absent_violation(key: str, constraint: Constraint, stale: Iterable[Quote]) -> Finding:
    """Makes the finding for the places that still say a text which must be absent."""
    places = tuple(stale)
    summary = say_count(
        "{count} page still says “{text}”",
        "{count} pages still say “{text}”",
        len({place.url for place in places}),
        text=constraint.text or "",
    )
    reason = say("The constraint “{name}” says that no page may state it.", name=constraint.name)
    memo = {"constraint": constraint.name, "auto_repair": False}
    return Finding(Kind.VIOLATION, key, summary, reason, places, weight=0.8, memo=memo)
