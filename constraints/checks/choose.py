"""Chooses the constraints that tie some places together, by trying each candidate on the pages as they are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from constraints.checks.content import LISTS, PlaceContent, quote_spot, read_place, unreadable
from constraints.checks.dispute import dispute_of, failing
from constraints.checks.violation import PlaceBackground, decide, violation
from constraints.constraint import Comparison, Constraint, Rule
from constraints.findings import Finding, Quote, cut, find_quote, quoted_links, spans_meet
from pages.context import context_of
from pages.message import Message, say
from pages.page import Element, Page, Span, upwards
from pages.places import Place
from pages.places.naming import place_at
from pages.places.spot import Spot, locate
from pages.terms import terms_of
from pages.values import ValueKind, link_value
from pages.words import words

LONGEST_NAME = 60  # characters of a name that is made from the words of a page
# The comparisons that say most come first.
_BY_VALUE = tuple(map(Comparison, ("phone", "email", "date", "money", "time", "version", "number", "link")))

_ITEM_DEPTH = 4  # elements from an item's text up to its list: a cell, its row, a body and the table


class Rehearsal(NamedTuple):
    """The result of trying a constraint once."""

    quotes: list[Quote]  # one for each place that was found
    problems: list[Message]
    violation: Finding | None


def rehearse(constraint: Constraint, pages: Mapping[str, Page | str]) -> Rehearsal:
    """Checks a constraint against `pages`. For a page that could not be fetched, `pages` holds the reason."""
    contents, problems = {}, []
    for at, place in enumerate(constraint.places):
        page = pages[place.url]
        result = unreadable(page) if isinstance(page, str) else read_place(place, page, constraint.value_kind)
        if result.content:
            contents[at] = result.content
        else:
            problems.append(result.problem_at(place.url))
    backgrounds = {at: PlaceBackground(place.url) for at, place in enumerate(constraint.places)}
    dispute = dispute_of(constraint, contents)
    found = violation(constraint.signature, dispute, decide(dispute, backgrounds), backgrounds) if dispute else None
    return Rehearsal([quote_spot(content.spot) for content in contents.values()], problems, found)


def constraint_between(
    name: str, places: Sequence[Place], pages: Mapping[str, Page], compare: Comparison | None = None
) -> Constraint:
    """Chooses the first constraint between places that holds or, if none does, the first that can be checked.

    Raises ValueError if none can be checked.
    """
    if missing := [place.url for place in places if place.url not in pages]:
        raise ValueError(say("{url} is not among the pages that were fetched.", url=missing[0]))
    tried = {choice: rehearse(choice, pages) for choice in _choices(places, pages, compare)}
    chosen = min(tried, key=lambda choice: (bool(tried[choice].problems), bool(tried[choice].violation)))
    if tried[chosen].problems:
        raise ValueError(next(iter(tried.values())).problems[0])
    spot = locate(places[0], pages[places[0].url], chosen.value_kind)
    return replace(chosen, name=name.strip() or (_name_for(spot) if spot else places[0].url))


def _choices(places: Sequence[Place], pages: Mapping[str, Page], compare: Comparison | None) -> Iterator[Constraint]:
    """Yields the constraints that could tie the places together, the strictest first."""
    equal = Constraint("", Rule.EQUAL, tuple(places), compare or Comparison.TEXT)
    if compare:
        yield equal
        return
    spots = {place: spot for place in places if (spot := locate(place, pages[place.url]))}
    if kind := _only_kind(spots.values()):
        yield replace(equal, compare=Comparison(kind))
    yield equal
    stated = {term.value.kind.value for spot in spots.values() for term in PlaceContent(spot).terms if term.value}
    yield from (replace(equal, compare=comparison) for comparison in _BY_VALUE if comparison in {*stated, "link"})
    shortest_first = sorted(places, key=lambda place: len(spots[place].live) if place in spots else 0)
    yield Constraint("", Rule.INCLUSION, tuple(shortest_first))


def _only_kind(spots: Iterable[Spot]) -> ValueKind | None:
    """Returns the one kind of value that the spots hold and nothing else, if any. A bare number goes with any kind."""
    kinds = {term.value.kind if term.value else None for spot in spots for term in PlaceContent(spot).terms}
    kinds = kinds - {ValueKind.NUMBER} or kinds
    return kinds.pop() if len(kinds) == 1 else None


def _name_for(spot: Spot) -> str:
    """Names a spot after its label, the words before it, or its heading."""
    passage = spot.page.passage_at(spot.span[0])
    context = context_of(passage)
    before = passage.text[: spot.span[0] - passage.start].rpartition(". ")[2].strip()
    is_telling = before.endswith((":", "：")) or len(words(before)) > 1
    choices = (context.label, before * is_telling, context.heading, spot.page.title, passage.text, spot.page.url)
    name = next(filter(None, (choice.strip(" :：") for choice in choices)))
    return cut(name, (), LONGEST_NAME)[0]


class FactConstraint(NamedTuple):
    """The constraint for one fact of a finding."""

    constraint: Constraint
    quotes: list[Quote]  # the quotes that its places were made from, in their order
    finding: Finding  # with the places and marks of this fact alone


def constraints_of_finding(finding: Finding, pages: Mapping[str, Page]) -> tuple[list[FactConstraint], bool]:
    """Makes a constraint for each fact of a finding, and says whether those take in all its stale places.

    Raises ValueError if the pages allow none.
    """
    parts, made = _by_fact(finding, pages), []
    for part in parts:
        with suppress(ValueError):
            made.append(_constraint_of(part, pages))
    is_each_made = len(made) == len(parts) or not made
    made = made or [_constraint_of(finding, pages)]
    return made, is_each_made and all(set(each.finding.stale) <= set(each.quotes) for each in made)


def _by_fact(finding: Finding, pages: Mapping[str, Page]) -> list[Finding]:
    """Splits a finding into one for each text that its marks should say. The list is empty if there is only one."""

    def spelt(said: Quote, text: str, mark: Span | None = None) -> str:
        terms = terms_of(text, pages[said.url].language if said.url in pages else "")
        return " ".join(term.key for term in terms if not mark or spans_meet(mark, (term.start, term.end)))

    def narrowed(quotes: Iterable[Quote], fact: str) -> Iterator[Quote]:
        for said in quotes:
            facts = [spelt(said, text) for text in said.instead] or [spelt(said, said.text, m) for m in said.marks]
            if marks := tuple(mark for mark, each in zip(said.marks, facts, strict=False) if each == fact):
                yield replace(said, marks=marks, instead=())

    if not all(said.instead for said in finding.flagged):
        return []
    facts = dict.fromkeys(spelt(said, text) for said in finding.flagged for text in said.instead)
    sides = ("stale" if finding.stale else "possible", "current")
    parts: list[dict[str, Any]] = [{side: tuple(narrowed(getattr(finding, side), f)) for side in sides} for f in facts]
    return [replace(finding, **part) for part in parts] if len(parts) > 1 else []


def _constraint_of(finding: Finding, pages: Mapping[str, Page]) -> FactConstraint:
    found = {said: spot for said in finding.current + finding.flagged if (spot := _spot_of(said, pages.get(said.url)))}
    if not (found.keys() & finding.current and found.keys() & finding.flagged):
        raise ValueError(say("its places have no text, or are no longer on their pages."))
    kind, compare, spots = _rule_for(found)
    places = {replace(place_at(spot), url=said.url): said for said, spot in spots.items()}
    constraint = Constraint(_name_for(next(iter(spots.values()))), kind, tuple(places), compare)
    quotes = list(places.values())
    other_side = {at for at, said in enumerate(quotes) if (said in finding.flagged) != (quotes[0] in finding.flagged)}
    if rehearse(constraint, pages).problems or not other_side or failing(constraint, pages) != other_side:
        raise ValueError(say("its places share no value, phrase or list that could be compared."))
    return FactConstraint(constraint, quotes, finding)


def _spot_of(said: Quote, page: Page | None) -> Spot | None:
    """Finds the spot of a quote's first mark on its page. For a link, that is the link's words."""
    if not (page and said.text and (found := find_quote(said, page))):
        return None
    part, shift = found[0]
    if said.target:
        return next((Spot.of(link) for link in quoted_links(said, part) if link.text), None)
    offset = shift - part.start
    return Spot.of(part, (said.marks[0][0] + offset, said.marks[0][1] + offset) if said.marks else None)


def _rule_for(spots: dict[Quote, Spot]) -> tuple[Rule, Comparison, dict[Quote, Spot]]:
    """Chooses the rule and the comparison for a finding's spots, and widens the spots to what must be compared."""
    if all(said.target for said in spots):
        target = link_value(next(iter(spots)).target or "", next(iter(spots)).url)
        return Rule.EQUAL, Comparison(target.kind if target else "link"), spots
    marked = {said: spot for said, spot in spots.items() if spot.lines}
    if marked == spots and (kind := _only_kind(spots.values())):
        return Rule.EQUAL, Comparison(kind), spots
    lines = {said: Spot.of(spot.page.passage_at(spot.span[0])) for said, spot in spots.items()}
    if _are_worded_alike(lines):
        return Rule.EQUAL, Comparison.TEXT, lines
    if marked == spots or not marked:
        return Rule.EQUAL, Comparison.TEXT, spots if marked else lines
    # An item is missing from some of the lists, so the one that has it is the part.
    part = next(iter(marked))
    lists = {said: Spot.of(_list_around(spots[said])) for said in (part, *(s for s in spots if s not in marked))}
    return Rule.INCLUSION, Comparison.TEXT, lists


def _are_worded_alike(lines: dict[Quote, Spot]) -> bool:
    """Says whether the passages differ only in their marks. If so they are compared whole, which outlasts edits."""
    if any(said.text != spot.lines[0].passage.text for said, spot in lines.items()):
        return False
    rests = {_unmarked(said) for said in lines}
    return len(rests) == 1 and any(rests)


def _unmarked(said: Quote) -> tuple[str, ...]:
    terms = terms_of(said.text)
    return tuple(term.key for term in terms if not any(a < term.end and term.start < b for a, b in said.marks))


def _list_around(spot: Spot) -> Element:
    passage = spot.page.passage_at(spot.span[0])
    holders = list(upwards(spot.element))
    if spot.element.tag in LISTS or (len(spot.element.passages) > 1 and spot.element is not passage.element):
        return spot.element
    several = next((element for element in holders if len(element.passages) > 1), spot.element)
    return next((element for element in holders[:_ITEM_DEPTH] if element.tag in LISTS), several)
