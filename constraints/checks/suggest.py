"""Chooses the constraint that ties some places together, or that a finding calls for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from constraints.checks.dispute import failing
from constraints.checks.reading import read_place
from constraints.checks.statement import Statement, squeeze
from constraints.checks.tuning import LONGEST_NAME
from constraints.constraint import Comparison, Constraint, Rule
from constraints.findings import Finding, Quote, cut
from pages.context import context_of
from pages.edits.terms import terms_of
from pages.elements import Element, Passage, Span
from pages.page import Page
from pages.places import Place
from pages.places.naming import place_at
from pages.places.spot import Spot, locate
from pages.values import ValueKind, link_value

# The most telling first.
_BY_VALUE = tuple(map(Comparison, ("phone", "email", "date", "money", "time", "version", "number", "link")))
_LISTS = ("ul", "ol", "dl", "table")


def constraint_between(
    name: str, places: Sequence[Place], pages: Mapping[str, Page], compare: Comparison | None = None
) -> Constraint:
    """The first that holds or, failing that, can be checked. Raises ValueError if none can."""
    if missing := [place.url for place in places if place.url not in pages]:
        raise ValueError(f"{missing[0]} is not among the pages that were fetched")
    choices = list(_choices(places, pages, compare))
    chosen = next((choice for choice in choices if not failing(choice, pages)), None)
    chosen = chosen or next((choice for choice in choices if not _problems(choice, pages)), None)
    if not chosen:
        raise ValueError(_problems(choices[0], pages)[0].rstrip("."))
    spot = locate(places[0], pages[places[0].url], chosen.value_kind)
    return replace(chosen, name=name.strip() or (_name(spot) if spot else places[0].url))


def constraint_of_finding(finding: Finding, pages: Mapping[str, Page]) -> tuple[Constraint, list[Quote]]:
    """With the quote that each place was made from. Raises ValueError if the pages no longer allow it."""
    found = {said: spot for said in finding.current + finding.stale if (spot := _spot_of(said, pages.get(said.url)))}
    if not (found.keys() & finding.current and found.keys() & finding.stale):
        raise ValueError("its pages have changed since")
    kind, compare, spots = _rule_for(finding, found)
    places = {replace(place_at(spot), url=said.url): said for said, spot in spots.items()}
    constraint = Constraint(_name(next(iter(spots.values()))), kind, tuple(places), compare)
    quotes = list(places.values())
    sides = [{at for at, said in enumerate(quotes) if said in side} for side in (finding.stale, finding.current)]
    if _problems(constraint, pages) or not (failing(constraint, pages) in sides or len(sides[0]) > 1):
        raise ValueError("its places share no value, phrase or list that could be compared")
    return constraint, quotes


def _choices(places: Sequence[Place], pages: Mapping[str, Page], compare: Comparison | None) -> Iterator[Constraint]:
    equal = Constraint("", Rule.EQUAL, tuple(places), compare or Comparison.TEXT)
    if compare:
        yield equal
        return
    spots = {place: spot for place in places if (spot := locate(place, pages[place.url]))}
    if kind := _kind_of(spots.values()):
        yield replace(equal, compare=Comparison(kind))
    yield equal
    stated = {term.value.kind.value for spot in spots.values() for term in Statement(spot).terms if term.value}
    yield from (replace(equal, compare=comparison) for comparison in _BY_VALUE if comparison in {*stated, "link"})
    shortest_first = sorted(places, key=lambda place: len(spots[place].live) if place in spots else 0)
    yield Constraint("", Rule.INCLUSION, tuple(shortest_first))


def _problems(constraint: Constraint, pages: Mapping[str, Page]) -> list[str]:
    readings = ((place, read_place(place, pages[place.url], constraint.value_kind)) for place in constraint.places)
    return [str(reading.located(place.url)) for place, reading in readings if reading.problem]


def _spot_of(said: Quote, page: Page | None) -> Spot | None:
    """What the quote marks first. For a link, that is the link's words."""
    element = next(iter(page.select(said.select)), None) if page and said.select else None
    if not element:
        return None
    shown = said.text.removesuffix(said.target or "").rstrip()
    core = shown.strip("…")
    if said.target:
        links = [link.element for passage in element.passages for link in passage.links if link.href == said.target]
        return Spot.of(links[0]) if links else None
    own = [passage for passage in element.passages if passage.text == shown]
    at = own[0].start - element.start if own else element.text.replace("\n", " ").find(core)
    if at < 0 or not core:
        return None
    shift = at - (0 if own else shown.index(core))
    start, end = said.marks[0] if said.marks else (shown.index(core), shown.index(core) + len(core))
    return Spot.of(element, (start + shift, end + shift))


def _rule_for(finding: Finding, spots: dict[Quote, Spot]) -> tuple[Rule, Comparison, dict[Quote, Spot]]:
    if all(said.target for said in spots):
        target = link_value(next(iter(spots)).target or "", next(iter(spots)).url)
        return Rule.EQUAL, Comparison(target.kind if target else "link"), spots
    marked = {said: spot for said, spot in spots.items() if spot.lines}
    if marked == spots and (kind := _kind_of(spots.values())):
        return Rule.EQUAL, Comparison(kind), spots
    lines = {said: Spot.of(spot.page.passage_at(spot.span[0])) for said, spot in spots.items()}
    if _one_wording(finding, lines):
        return Rule.EQUAL, Comparison.TEXT, lines
    if marked == spots or not marked:
        return Rule.EQUAL, Comparison.TEXT, spots if marked else lines
    # An item is missing from some of the lists, so the one that has it is the part.
    part = next(iter(marked))
    lists = {said: Spot.of(_list_around(spots[said])) for said in (part, *(s for s in spots if s not in marked))}
    return Rule.INCLUSION, Comparison.TEXT, lists


def _kind_of(spots: Iterable[Spot]) -> ValueKind | None:
    """That of their values, if each is nothing but values of one kind. A bare number goes with any amount."""
    kinds = {term.value.kind if term.value else None for spot in spots for term in Statement(spot).terms}
    kinds = kinds - {ValueKind.NUMBER} or kinds
    return kinds.pop() if len(kinds) == 1 else None


def _one_wording(finding: Finding, lines: dict[Quote, Spot]) -> bool:
    """Whether the passages are the same but for what is marked. A whole passage is easier to follow than a phrase."""
    rests = {tuple(_unmarked(said)) for said, spot in lines.items() if squeeze(said.text) == squeeze(spot.live)}
    return (
        len(rests) == 1 and all(squeeze(said.text) == squeeze(spot.live) for said, spot in lines.items()) and any(rests)
    )


def _unmarked(said: Quote) -> Iterator[str]:
    def is_marked(span: Span) -> bool:
        return any(start < span[1] and span[0] < end for start, end in said.marks)

    return (term.key for term in terms_of(said.text) if not is_marked((term.start, term.end)))


def _list_around(spot: Spot) -> Element:
    passage = spot.page.passage_at(spot.span[0])
    holders = (spot.element, *spot.element.ancestors())
    if spot.element.tag in _LISTS or (len(spot.element.passages) > 1 and spot.element is not passage.element):
        return spot.element
    several = next((element for element in holders if len(element.passages) > 1), spot.element)
    return next((element for element in holders[:4] if element.tag in _LISTS), several)


def _name(spot: Spot) -> str:
    """Its label, the words before it, or its heading."""
    passage: Passage = spot.page.passage_at(spot.span[0])
    context = context_of(passage)
    lead = passage.text[: spot.span[0] - passage.start].rpartition(". ")[2]
    choices = (context.label, lead, context.heading, spot.page.title, passage.text)
    return cut(next(filter(None, (choice.strip(" :：") for choice in choices)), spot.page.url), (), LONGEST_NAME)[0]
