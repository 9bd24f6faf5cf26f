"""Reads what a constraint's place says on its page, or says why it cannot be checked."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from constraints.constraint import Constraint
from constraints.findings import Finding, Quote, quote
from constraints.kinds import Kind
from pages.class_names import struck_by_class
from pages.former import former_among
from pages.message import Message, say
from pages.page import Page, Span, nearest
from pages.places import Place
from pages.places.naming import tightest
from pages.places.search import find_again
from pages.places.spot import Spot, SpotLine, locate, matching_spots
from pages.places.traits import Look
from pages.places.tuning import LIKELIEST
from pages.terms import Term, terms_of
from pages.values import Value, ValueKind, link_value
from pages.words import fold

LISTS = ("ul", "ol", "dl", "table")
# If a place has no value of the wanted kind, one of this other kind counts. The currency of an amount may be in
# a column's header, and `2.4` needs no word "version".
_STANDS_FOR = {
    ValueKind.MONEY: ValueKind.NUMBER,
    ValueKind.NUMBER: ValueKind.MONEY,
    ValueKind.VERSION: ValueKind.NUMBER,
}

_LACKS = {
    None: say("The place has no text that is not struck out."),
    ValueKind.DATE: say("The place states no date."),
    ValueKind.TIME: say("The place states no time."),
    ValueKind.MONEY: say("The place states no amount of money."),
    ValueKind.PHONE: say("The place states no phone number."),
    ValueKind.EMAIL: say("The place states no e-mail address."),
    ValueKind.VERSION: say("The place states no version."),
    ValueKind.NUMBER: say("The place states no number."),
    ValueKind.LINK: say("The place has no link."),
    ValueKind.WEEKDAY: say("The place states no weekday."),
}


class Contrast(NamedTuple):
    """One difference between two places, as a span of each page. An empty span is where something is missing."""

    ours: Span | None  # None if this side has no corresponding point
    theirs: Span | None

    def swapped(self) -> "Contrast":
        return Contrast(self.theirs, self.ours)


class PlaceContent:
    """What a place says, as terms with their positions in the page's text. Struck-out text is left out."""

    def __init__(self, spot: Spot, kind: ValueKind | None = None) -> None:
        self.spot = spot
        self.kind = kind

    @cached_property
    def lines(self) -> list[list[Term]]:
        """All the terms of each of the spot's lines."""
        return [_terms(line) for line in self.spot.lines]

    @cached_property
    def terms(self) -> list[Term]:
        """The terms that are compared: all of them or, with a `kind`, only the current values of that kind."""
        written = [term for line in self.lines for term in line]
        if not self.kind:
            return written
        if self.kind is ValueKind.PHONE and not _of_kind(written, self.kind):
            written = [term for line in self.spot.lines for term in _as_phone_numbers(line)]
        found = _of_kind(written, self.kind) or _of_kind(written, _STANDS_FOR.get(self.kind))
        former = _former_values(self.spot, found)
        return [term for term in found if (term.start, term.end) not in former] or found or self._targets

    @property
    def is_of_links(self) -> bool:
        """Whether the place's terms are the targets of links, such as `mailto:` ones, and span the links' words."""
        return bool(self.kind and self.terms) and self.terms is self._targets

    @cached_property
    def wording(self) -> str:
        """A text that is equal for two places that are written alike, even if their languages differ."""
        return " ".join(term.key for term in self.terms) if self.is_of_links else folded_line(self.spot.live)

    @property
    def fingerprint(self) -> bytes:
        """Bytes that change with anything at the place that could change the result of a comparison."""
        items = [nearest(line.passage.element, "li") is not None for line in self.spot.lines]
        return repr((self.wording, items, [term.key for term in self.terms])).encode()

    def has(self, term: Term) -> bool:
        """Says whether the place has a word or a value. A value with several readings needs only one of them."""
        if not (value := term.value):
            return term.key in self._words
        is_vague = value.ambiguous or (value.kind is ValueKind.DATE and value.day is None)
        choices = self._values.values() if is_vague else (self._values.get(value.key, {}), self._values.get("", {}))
        return any(_may_state(own, value) for spellings in choices for own in spellings.values())

    def has_outdated(self, value: Value) -> bool:
        """Says whether the place names a value only as a former one."""
        if not any(_may_state(own, value) for own in self._former.values()):
            return False
        current = (term.value for term in self.terms if term.value and (term.start, term.end) not in self._former)
        return not any(_may_state(own, value) for own in current)

    def terms_in(self, span: Span) -> list[Term]:
        first = bisect_right(self.terms, span[0], key=lambda term: term.end)
        return self.terms[first : bisect_left(self.terms, span[1], first, key=lambda term: term.start)]

    def keys_in(self, spans: Iterable[Span | None]) -> set[str]:
        """Returns the exact keys of the terms in some spans, which also tell years and units apart."""
        terms = (term for span in spans if span for term in self.terms_in(span))
        return {term.value.exact if term.value else term.key for term in terms}

    @cached_property
    def _former(self) -> dict[Span, Value]:
        return _former_values(self.spot, self.terms)

    @cached_property
    def _targets(self) -> list[Term]:
        return _of_kind([term for line in self.spot.lines for term in _links(line)], self.kind)

    @cached_property
    def _words(self) -> set[str]:
        return {term.key for term in self.terms}

    @cached_property
    def _values(self) -> dict[str, dict[str, Value]]:
        """Each spelling of the place's values, by key. Those with several readings are under the empty key."""
        spellings: dict[str, dict[str, Value]] = defaultdict(dict)
        for value in filter(None, (term.value for term in self.terms)):
            spellings["" if value.ambiguous else value.key][value.exact + value.text] = value
        return spellings


def folded_line(text: str) -> str:
    return " ".join(fold(text).split())


def may_agree(one: Value, other: Value) -> bool:
    """Says whether two values are of one sort and may be equal, as `03/04` and `3 April`, or `1,200` and `$1,200`."""
    sorts = {one.kind, other.kind}
    return (len(sorts) == 1 or any(sorts == set(pair) for pair in _STANDS_FOR.items())) and not one.differs(other)


def _may_state(own: Value, wanted: Value) -> bool:
    """Says whether a place's own value may be the wanted one. A month alone does not state a day in it."""
    return own.same(wanted) or (may_agree(own, wanted) and (own.day is not None or wanted.day is None))


def _former_values(spot: Spot, terms: list[Term]) -> dict[Span, Value]:
    values = {(term.start, term.end): term.value for term in terms if term.value}
    return {span: values[span] for span in former_among(spot.page.live, values) | struck_by_class(spot.page, values)}


def _of_kind(terms: list[Term], kind: ValueKind | None) -> list[Term]:
    return [term for term in terms if term.value and term.value.kind is kind]


def _terms(line: SpotLine) -> list[Term]:
    """Returns a line's terms, including those that it has only in part, as it has the amount in `$<b>24</b>`."""
    offset = line.passage.start
    return [
        Term(key, offset + start, offset + end, value)
        for key, start, end, value in terms_of(line.passage.live, line.passage.page.language)
        if line.start < end and start < line.end
    ]


def _as_phone_numbers(line: SpotLine) -> list[Term]:
    """Reads a line's digits as phone numbers, for a constraint on phone numbers whose page gives them no label."""
    label = "Tel: "
    offset = line.passage.start + line.start - len(label)
    return [term._replace(start=offset + term.start, end=offset + term.end) for term in terms_of(label + line.live)]


def _links(line: SpotLine) -> Iterator[Term]:
    passage = line.passage
    for link in passage.links:
        start, end = link.element.start, min(link.element.end, passage.end)
        inside = passage.start + line.start < end and start < passage.start + line.end
        if inside and passage.page.live[start:end].strip() and (value := link_value(link.url or link.href)):
            yield Term(f"{value.kind}:{value.key}", start, end, value)


@dataclass(frozen=True, slots=True)
class LocatedPlace:
    """What a place says on its page, or the problem that keeps it from being checked."""

    content: PlaceContent | None = None
    problem: Message | None = None
    spot: Spot | None = None  # set also if the place was found but says nothing to compare
    likeliest: tuple[Spot, ...] = ()  # where the place may be, if it was not found

    def problem_at(self, url: str) -> Message:
        """Words the problem together with the address of its page."""
        return say("{url}: {problem}", url=url, problem=self.problem or "")


def read_place(place: Place, page: Page, kind: ValueKind | None, look: Look | None = None) -> LocatedPlace:
    """Finds a place on its page, and reads what it says.

    If `look` holds what the place looked like when it was last seen, it is searched for by that. Otherwise it is found
    by its selector and its `near` words alone.
    """
    page = page.part_for(place.select)
    spot, likeliest = find_again(look, page, kind) if look else (locate(place, page, kind), ())
    if spot:
        content = PlaceContent(spot, kind)
        if content.terms:
            return LocatedPlace(content, spot=spot)
        return LocatedPlace(problem=_LACKS[kind], spot=spot, likeliest=(spot,))
    if look:
        return LocatedPlace(
            problem=say("The page has changed, and nothing on it is surely the place."), likeliest=likeliest
        )
    if several := matching_spots(place, page, kind):
        problem = say("“{near}” stands at several points there; give more words.", near=place.near or "")
        return LocatedPlace(problem=problem, likeliest=tuple(several[:LIKELIEST]))
    if place.near and matching_spots(replace(place, near=None), page):
        return LocatedPlace(problem=say("The words “{near}” are not there.", near=place.near))
    return LocatedPlace(problem=say("No element with text matches “{select}”.", select=place.select or "html"))


def unreadable(error: Message | str) -> LocatedPlace:
    """Returns the result for a place whose page could not be fetched."""
    return LocatedPlace(problem=say("The page cannot be read: {error}", error=error))


def unchecked(key: str, constraint: Constraint, lost: Sequence[tuple[str, str, LocatedPlace]]) -> Finding:
    """Makes the finding for a constraint whose places are lost. Each is given as (address, last text, result)."""
    summary = say("“{name}” cannot be checked", name=constraint.name)
    stale = tuple(dict.fromkeys(Quote(url, " ".join(said.split())) for url, said, _ in lost))
    likeliest = tuple(quote_spot(spot) for _, _, found in lost[:LIKELIEST] for spot in found.likeliest)
    url, _, found = lost[0]
    return Finding(Kind.UNCHECKED, key, summary, found.problem_at(url), stale, likeliest)


def quote_spot(spot: Spot) -> Quote:
    if len(spot.lines) > 1:
        return quote(tightest(spot))
    passage, start, end = spot.lines[0]
    return quote(passage, [(start, end)] if end - start < len(passage.text) else [])
