"""Records what a dismissal covers, and decides which later findings it silences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from xxhash import xxh32_hexdigest

from constraints.findings import Finding, Quote
from pages.values import find_values
from pages.words import words


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """A quote, reduced to what tells its place and its fact."""

    url: str
    select: str | None
    wording: str  # without what is marked, so it outlasts both a new value and a new selector
    fact: str  # what is marked
    label: str = ""
    has_twin: bool = False  # its page has a like place that was not dismissed, so only an exact match counts

    @classmethod
    def of(cls, quote: Quote) -> Self:
        rest = quote.text
        for start, end in reversed(quote.marks):
            rest = f"{rest[:start]} {rest[end:]}"
        fact = "|".join(_fact(text) for text in quote.marked)
        return cls(quote.url, quote.select, " ".join(words(rest)), fact, quote.label)

    def same_place(self, other: Self) -> bool:
        """Says whether two fingerprints of one page are of the same place, whatever each states there."""
        if self.has_twin or other.has_twin:
            return (self.select, self.wording, self.label) == (other.select, other.wording, other.label)
        if self.label and other.label and not self.wording:  # a bare cell, which keeps its label when rows move
            return self.label == other.label
        return self.select == other.select or bool(self.wording and self.wording == other.wording)


@dataclass(frozen=True, slots=True)
class Dismissal:
    """A person's statement that some places of a finding differ from its current places on purpose."""

    key: str  # the key of the finding
    always: bool  # it also covers every later fact at these places
    stale: tuple[Fingerprint, ...]
    current: tuple[Fingerprint, ...]

    @classmethod
    def of(cls, finding: Finding, places: Iterable[Quote], always: bool) -> Self:
        """Makes the dismissal of these places of a finding."""
        chosen, others = dict.fromkeys(places), defaultdict(list)
        for quote in finding.stale + finding.possible:
            if quote not in chosen:
                others[quote.url].append(Fingerprint.of(quote))
        stale = (
            replace(each, has_twin=any(map(each.same_place, others[each.url]))) for each in map(Fingerprint.of, chosen)
        )
        return cls(finding.key, always, tuple(stale), tuple(map(Fingerprint.of, finding.current)))

    def without(self, finding: Finding, places: Sequence[Quote]) -> Self:
        """Returns what is left of the dismissal once it no longer silences these places of a finding."""
        freed = defaultdict(list)
        for quote in silenced(replace(finding, stale=tuple(places), possible=()), [self]):
            freed[quote.url].append(Fingerprint.of(quote))
        stale, current = (
            tuple(each for each in side if not any(map(each.same_place, freed[each.url])))
            for side in (self.stale, self.current)
        )
        return replace(self, stale=stale, current=current if self.always else self.current)

    def after(self, moves: Mapping[str, str]) -> Self:
        """Returns the dismissal with its pages at their new addresses."""

        def moved(fingerprints: tuple[Fingerprint, ...]) -> tuple[Fingerprint, ...]:
            return tuple(replace(each, url=moves[each.url]) if each.url in moves else each for each in fingerprints)

        return replace(self, stale=moved(self.stale), current=moved(self.current))


def place_id(quote: Quote) -> str:
    """Names a place among those of its finding, for as long as its page says the same there."""
    return xxh32_hexdigest(ascii((quote.url, quote.select, quote.text, quote.marks)).encode())


def same_places(quotes: Iterable[Quote], earlier: Iterable[Quote]) -> list[Quote]:
    """Picks the quotes that state what one of the earlier ones stated, in the same place."""
    return _among(quotes, map(Fingerprint.of, earlier), any_fact=False)


def silenced(finding: Finding, dismissals: Iterable[Dismissal]) -> set[Quote]:
    """Returns the stale and possible places that someone has said differ on purpose."""
    urls = finding.urls
    related = (dismissal for dismissal in dismissals if any(fingerprint.url in urls for fingerprint in dismissal.stale))
    return {quote for dismissal in related for quote in _silenced(finding, dismissal)}


def _silenced(finding: Finding, dismissal: Dismissal) -> Iterator[Quote]:
    # Whichever page comes to state the new fact next, the dismissed places still differ from it on purpose.
    facts = {fingerprint.fact for fingerprint in dismissal.current}
    same_fact = any(Fingerprint.of(quote).fact in facts for quote in finding.current)
    if same_fact or (not finding.current and finding.key == dismissal.key):
        yield from _among(finding.stale + finding.possible, dismissal.stale, any_fact=dismissal.always)
    if dismissal.always:
        for one, other in ((dismissal.stale, dismissal.current), (dismissal.current, dismissal.stale)):
            if _among(finding.current, other, any_fact=True):
                yield from _among(finding.stale + finding.possible, one, any_fact=True)


def _among(quotes: Iterable[Quote], fingerprints: Iterable[Fingerprint], any_fact: bool) -> list[Quote]:
    by_url = defaultdict(list)
    for fingerprint in fingerprints:
        by_url[fingerprint.url].append(fingerprint)
    return [
        quote
        for quote in quotes
        for earlier in by_url.get(quote.url, ())
        if (now := Fingerprint.of(quote)).same_place(earlier) and (any_fact or now.fact == earlier.fact)
    ]


def _fact(text: str) -> str:
    return " ".join([value.exact for value in find_values(text)] or words(text))
