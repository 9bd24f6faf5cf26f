"""Reads a place on a page, or says why it cannot be checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from constraints.checks.statement import PlaceTerms
from constraints.constraint import Constraint
from constraints.findings import Finding, Quote, quote
from constraints.kinds import Kind
from pages.message import Message, say
from pages.page import Page
from pages.places import Place
from pages.places.naming import tightest
from pages.places.search import find_again
from pages.places.spot import Spot, hits, locate
from pages.places.traits import Look
from pages.places.tuning import LIKELIEST
from pages.values import ValueKind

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


@dataclass(frozen=True, slots=True)
class LocatedPlace:
    """What a place says on its page, or the problem that keeps it from being checked."""

    statement: PlaceTerms | None = None
    problem: Message | None = None
    spot: Spot | None = None  # set also if the place was found but says nothing to compare
    likeliest: tuple[Spot, ...] = ()

    def located(self, url: str) -> Message:
        return say("{url}: {problem}", url=url, problem=self.problem or "")


def read_place(place: Place, page: Page, kind: ValueKind | None, look: Look | None = None) -> LocatedPlace:
    """Finds a place on its page and reads it: by its last known `look` if given, or else by its selector and `near`."""
    page = page.part_for(place.select)
    spot, likeliest = find_again(look, page, kind) if look else (locate(place, page, kind), ())
    if spot:
        statement = PlaceTerms(spot, kind)
        if statement.terms:
            return LocatedPlace(statement, spot=spot)
        return LocatedPlace(problem=_LACKS[kind], spot=spot, likeliest=(spot,))
    if look:
        return LocatedPlace(
            problem=say("The page has changed, and nothing on it is surely the place."), likeliest=likeliest
        )
    if several := hits(place, page, kind):
        problem = say("“{near}” stands at several points there; give more words.", near=place.near or "")
        return LocatedPlace(problem=problem, likeliest=tuple(several[:LIKELIEST]))
    if place.near and hits(replace(place, near=None), page):
        return LocatedPlace(problem=say("The words “{near}” are not there.", near=place.near))
    return LocatedPlace(problem=say("No element with text matches “{select}”.", select=place.select or "html"))


def unreadable(error: Message | str) -> LocatedPlace:
    return LocatedPlace(problem=say("The page cannot be read: {error}", error=error))


def unchecked(key: str, constraint: Constraint, lost: Sequence[tuple[str, str, LocatedPlace]]) -> Finding:
    """Makes the finding for a constraint with lost places, each given as its address, its last text and the result."""
    summary = say("“{name}” cannot be checked", name=constraint.name)
    stale = tuple(dict.fromkeys(Quote(url, " ".join(said.split())) for url, said, _ in lost))
    likeliest = tuple(quote_spot(spot) for _, _, found in lost[:LIKELIEST] for spot in found.likeliest)
    url, _, found = lost[0]
    return Finding(Kind.UNCHECKED, key, summary, found.located(url), stale, likeliest)


def quote_spot(spot: Spot) -> Quote:
    if len(spot.lines) > 1:
        return quote(tightest(spot))
    passage, start, end = spot.lines[0]
    return quote(passage, [(start, end)] if end - start < len(passage.text) else [])
