"""What a dismissal remembers, and which later findings it silences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

from constraints.findings import Finding, Quote
from pages.words import words


@dataclass(frozen=True, slots=True)
class Statement:
    """A quote, reduced to what tells its place and its fact."""

    url: str
    select: str | None
    wording: str  # without what is marked, so it outlasts both a new value and a new selector
    fact: str  # what is marked

    @classmethod
    def of(cls, quote: Quote) -> Self:
        rest = quote.text
        for start, end in reversed(quote.marks):
            rest = f"{rest[:start]} {rest[end:]}"
        fact = "|".join(_fact(text) for text in quote.marked)
        return cls(quote.url, quote.select, " ".join(words(rest)), fact)

    def same_place(self, other: Self) -> bool:
        return self.select == other.select or bool(self.wording and self.wording == other.wording)


@dataclass(frozen=True, slots=True)
class Dismissal:
    key: str  # of the finding
    always: bool  # for every later fact at these places too
    stale: tuple[Statement, ...]
    current: tuple[Statement, ...]

    @classmethod
    def of(cls, finding: Finding, always: bool) -> Self:
        stale, current = (tuple(map(Statement.of, side)) for side in (finding.stale, finding.current))
        return cls(finding.key, always, stale, current)

    def after(self, moves: Mapping[str, str]) -> Self:
        """With its pages at their new addresses."""

        def moved(statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
            return tuple(replace(each, url=moves[each.url]) if each.url in moves else each for each in statements)

        return replace(self, stale=moved(self.stale), current=moved(self.current))


def undismissed(finding: Finding, dismissals: Iterable[Dismissal]) -> tuple[Quote, ...]:
    """The stale places that nobody has said differ on purpose."""
    urls = finding.urls
    related = (dismissal for dismissal in dismissals if any(statement.url in urls for statement in dismissal.stale))
    silenced = {quote for dismissal in related for quote in _silenced(finding, dismissal)}
    return tuple(quote for quote in finding.stale if quote not in silenced)


def _silenced(finding: Finding, dismissal: Dismissal) -> Iterator[Quote]:
    # Whichever page comes to state the new fact next, the dismissed places still differ from it on purpose.
    facts = {statement.fact for statement in dismissal.current}
    same_fact = any(Statement.of(quote).fact in facts for quote in finding.current)
    if same_fact or (not finding.current and finding.key == dismissal.key):
        yield from _among(finding.stale, dismissal.stale, any_fact=dismissal.always)
    if dismissal.always:
        for one, other in ((dismissal.stale, dismissal.current), (dismissal.current, dismissal.stale)):
            if _among(finding.current, other, any_fact=True):
                yield from _among(finding.stale, one, any_fact=True)


def _among(quotes: Iterable[Quote], statements: Iterable[Statement], any_fact: bool) -> list[Quote]:
    by_url = defaultdict(list)
    for statement in statements:
        by_url[statement.url].append(statement)
    return [
        quote
        for quote in quotes
        for earlier in by_url.get(quote.url, ())
        if (now := Statement.of(quote)).same_place(earlier) and (any_fact or now.fact == earlier.fact)
    ]


def _fact(text: str) -> str:
    from pages.values import find_values  # the store imports this module for its types

    return " ".join([value.exact for value in find_values(text)] or words(text))
