"""Chooses the constraint that ties some places together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from constraints.checks.rehearsal import rehearse
from constraints.checks.statement import PlaceTerms
from constraints.checks.tuning import LONGEST_NAME
from constraints.constraint import Comparison, Constraint, Rule
from constraints.findings import cut
from pages.context import context_of
from pages.message import say
from pages.page import Page
from pages.places import Place
from pages.places.spot import Spot, locate
from pages.values import ValueKind
from pages.words import words

# The most telling first.
_BY_VALUE = tuple(map(Comparison, ("phone", "email", "date", "money", "time", "version", "number", "link")))


def constraint_between(
    name: str, places: Sequence[Place], pages: Mapping[str, Page], compare: Comparison | None = None
) -> Constraint:
    """The first that holds or, failing that, can be checked. Raises ValueError if none can."""
    if missing := [place.url for place in places if place.url not in pages]:
        raise ValueError(say("{url} is not among the pages that were fetched.", url=missing[0]))
    tried = {choice: rehearse(choice, pages) for choice in _choices(places, pages, compare)}
    chosen = min(tried, key=lambda choice: (bool(tried[choice].problems), bool(tried[choice].violation)))
    if tried[chosen].problems:
        raise ValueError(next(iter(tried.values())).problems[0])
    spot = locate(places[0], pages[places[0].url], chosen.value_kind)
    return replace(chosen, name=name.strip() or (name_for(spot) if spot else places[0].url))


def _choices(places: Sequence[Place], pages: Mapping[str, Page], compare: Comparison | None) -> Iterator[Constraint]:
    equal = Constraint("", Rule.EQUAL, tuple(places), compare or Comparison.TEXT)
    if compare:
        yield equal
        return
    spots = {place: spot for place in places if (spot := locate(place, pages[place.url]))}
    if kind := kind_of(spots.values()):
        yield replace(equal, compare=Comparison(kind))
    yield equal
    stated = {term.value.kind.value for spot in spots.values() for term in PlaceTerms(spot).terms if term.value}
    yield from (replace(equal, compare=comparison) for comparison in _BY_VALUE if comparison in {*stated, "link"})
    shortest_first = sorted(places, key=lambda place: len(spots[place].live) if place in spots else 0)
    yield Constraint("", Rule.INCLUSION, tuple(shortest_first))


def kind_of(spots: Iterable[Spot]) -> ValueKind | None:
    """That of their values, if each is nothing but values of one kind. A bare number goes with any amount."""
    kinds = {term.value.kind if term.value else None for spot in spots for term in PlaceTerms(spot).terms}
    kinds = kinds - {ValueKind.NUMBER} or kinds
    return kinds.pop() if len(kinds) == 1 else None


def name_for(spot: Spot) -> str:
    """Its label, the words before it, or its heading."""
    passage = spot.page.passage_at(spot.span[0])
    context = context_of(passage)
    lead = passage.text[: spot.span[0] - passage.start].rpartition(". ")[2].strip()
    is_telling = lead.endswith((":", "：")) or len(words(lead)) > 1
    choices = (context.label, lead * is_telling, context.heading, spot.page.title, passage.text, spot.page.url)
    name = next(filter(None, (choice.strip(" :：") for choice in choices)))
    return cut(name, (), LONGEST_NAME)[0]
