"""Decides which side of a dispute is right, and makes the finding for the places that are not."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from constraints.checks.content import LISTS, Contrast, PlaceContent
from constraints.checks.dispute import PART, Dispute, contrasts_between
from constraints.constraint import Constraint, Rule
from constraints.findings import Finding, Quote, quote
from constraints.kinds import Kind
from pages.message import Message, say, say_count
from pages.page import Element, Passage, Span, passages_within, upwards
from pages.urls import resolve

SEVERAL_SITES = 2  # sites that must agree for a page that departs from them to be reported to its own owner

MOST_QUOTES = 20  # quotes of one place; a place that differs in more passages is rewritten, not corrected
LONGEST_IN_SUMMARY = 40  # characters of a correction that still fits a mail's subject


@dataclass(frozen=True, slots=True)
class PlaceChange:
    """When a place last changed at the point at issue, and what it said before."""

    at: datetime
    was: Quote
    vouched: bool = False  # its owner was asked about it, and acknowledged it


class PlaceBackground(NamedTuple):
    """What is known of a place besides its text, by which a dispute is decided."""

    url: str
    site: str | None = None
    authority: bool = False  # the config calls its site an authority
    change: PlaceChange | None = None


class Ground(Enum):
    """A reason to take one side of a dispute as right. The strongest comes first."""

    SOURCE = auto()  # the constraint names its page as the source
    AUTHORITY = auto()  # its site is an authority
    ALONE = auto()  # the other side is one page that departed from several sites
    HISTORY = auto()  # it changed last
    MAJORITY = auto()  # it has the most pages
    ORDER = auto()  # it comes first in the constraint


_GROUNDS = {
    Ground.SOURCE: say("Its source is taken as right."),
    Ground.AUTHORITY: say("The authority site is taken as right."),
    Ground.ALONE: say("One page has departed from several other sites, so it is put to its own owner first."),
    Ground.HISTORY: say("The newer text is taken as right."),
    Ground.MAJORITY: say("No history says which is newer, so the majority is taken as right."),
}


class RightSide(NamedTuple):
    """The side of a dispute that is taken as right, and the reason."""

    positions: list[int]  # the places that are right, by their positions in the constraint
    ground: Ground


def decide(dispute: Dispute, backgrounds: Mapping[int, PlaceBackground]) -> RightSide:
    """Decides which side of a dispute is right. Each ground in turn keeps the best sides, until one is left."""

    def latest(side: list[PlaceBackground]) -> float:
        return max((background.change.at.timestamp() for background in side if background.change), default=0)

    def pages(side: list[PlaceBackground]) -> int:
        return len({background.url for background in side})

    everyone = [backgrounds[position] for position in dispute.contents]
    grounds: dict[Ground, Callable[[list[PlaceBackground]], float]] = {
        Ground.SOURCE: lambda side: any(background.url == dispute.constraint.source for background in side),
        Ground.AUTHORITY: lambda side: any(background.authority for background in side),
        Ground.ALONE: lambda side: _outweighs_one_page(side, everyone),
        Ground.HISTORY: latest,
        Ground.MAJORITY: pages,
    }
    sides = dispute.sides
    for ground, measure in grounds.items():
        scores = [measure([backgrounds[position] for position in side]) for side in sides]
        sides = [side for side, score in zip(sides, scores, strict=True) if score == max(scores)]
        if len(sides) == 1:
            return RightSide(sides[0], ground)
    return RightSide(sides[0], Ground.ORDER)


def changed_at_issue(old: PlaceContent, new: PlaceContent, points: frozenset[str]) -> Span | None:
    """Returns the first span of a place's old text whose change touches the terms at issue, if there is one."""
    if not old.terms:
        return old.spot.span
    for contrast in contrasts_between(old.terms, new.terms):
        if points & (old.keys_in([contrast.ours]) | new.keys_in([contrast.theirs])):
            return contrast.ours
    return None


def _outweighs_one_page(side: list[PlaceBackground], everyone: list[PlaceBackground]) -> bool:
    """Says whether a side has several sites, and only one page on another site has changed away from them."""
    urls = {background.url for background in side}
    rest = [background for background in everyone if background.url not in urls]
    if len({background.url for background in rest}) != 1 or not any(w.change and not w.change.vouched for w in rest):
        return False
    return len({background.site for background in side} - {rest[0].site}) >= SEVERAL_SITES


def violation(key: str, dispute: Dispute, right_side: RightSide, backgrounds: Mapping[int, PlaceBackground]) -> Finding:
    """Makes the finding for a dispute, in which every place outside the right side is stale."""
    constraint, contents = dispute.constraint, dispute.contents
    right = sorted(
        right_side.positions, key=lambda at: (backgrounds[at].url != constraint.source, not backgrounds[at].change)
    )
    wrong = sorted(set(contents).difference(right))
    stale: list[Quote] = []
    for position in wrong:
        contrasts, model = _first_contrasts(dispute, position, right)
        stale += _with_earlier_text(_quotes_of(contents[position], contrasts, contents[model]), backgrounds[position])
    current: list[Quote] = []
    for position in right:
        contrasts, _ = _first_contrasts(dispute, position, wrong)
        current += _with_earlier_text(_quotes_of(contents[position], contrasts), backgrounds[position])
    summary = _summary(constraint.name, stale)
    auto_repair = constraint.auto_repair and right_side.ground is Ground.SOURCE
    memo: dict[str, object] = {"constraint": constraint.name, "auto_repair": auto_repair}
    if right_side.ground is Ground.ALONE:
        memo["asked"] = wrong  # the positions of the places whose owner is asked first
    stale, current = list(dict.fromkeys(stale)), list(dict.fromkeys(current))
    return Finding(
        Kind.VIOLATION, key, summary, _reason(constraint, right_side), (*stale,), (*current,), 0.9, memo=memo
    )


def _quotes_of(
    content: PlaceContent, contrasts: Iterable[Contrast] = (), model: PlaceContent | None = None
) -> list[Quote]:
    """Quotes each passage of a place that has a contrast, or else its first. `model` is a place that is right."""
    page = content.spot.page
    marks: dict[Passage | Element, list[tuple[Span, str | None]]] = defaultdict(list)
    for ours, theirs in contrasts:
        if ours:
            instead = _written(model, theirs) if model and theirs else None
            is_line = bool(model and theirs and _is_whole_line(model, theirs))
            for part, span in _parts(content, ours, is_line):
                marks[part].append((span, instead if span[1] - span[0] == ours[1] - ours[0] else None))
    if not marks:
        first = content.terms[0].start if content.terms else content.spot.span[0]
        return [quote(page.passage_at(first))]
    return [_quote(content, part, found) for part, found in list(marks.items())[:MOST_QUOTES]]


def earlier_quote(content: PlaceContent, span: Span) -> Quote:
    """Quotes what a place said at a span before it changed there."""
    return _quotes_of(content, [Contrast(span, None)])[0]


def _summary(name: str, stale: list[Quote]) -> Message:
    """Words a violation's summary, which gives the correction if one short text mends every place."""
    pages = len({place.url for place in stale})
    corrections = {text for place in stale for text in place.instead or ("",)}
    if len(corrections) == 1 and 0 < len(text := corrections.pop()) <= LONGEST_IN_SUMMARY:
        return say_count(
            "“{name}”: {count} page should say “{text}”",
            "“{name}”: {count} pages should say “{text}”",
            pages,
            name=name,
            text=text,
        )
    return say_count(
        "“{name}” does not hold on {count} page", "“{name}” does not hold on {count} pages", pages, name=name
    )


def _first_contrasts(dispute: Dispute, position: int, others: list[int]) -> tuple[list[Contrast], int]:
    """Returns a place's contrasts with the first of `others` that it disagrees with, and that one's position."""
    if dispute.constraint.kind is Rule.INCLUSION and position != PART:
        return dispute.contrasts(position, PART), PART
    for other in others:
        if contrasts := dispute.contrasts(position, other):
            return contrasts, other
    return [], others[0]


def _parts(content: PlaceContent, span: Span, is_line: bool) -> list[tuple[Passage | Element, Span]]:
    """Returns the passages that a span is in or, where a whole line is missing, the list that it belongs in."""
    start, end = span
    passages = passages_within(content.spot.page, start, end)
    if start == end and is_line:
        line, outer = passages[0], content.spot.element
        holder = next((e for e in upwards(line.element) if e.tag in LISTS or e is outer), line.element)
        at = start if start - line.start < line.end - start else line.end
        return [(holder, (at - holder.start, at - holder.start))]
    return [(each, (max(start - each.start, 0), min(end, each.end) - each.start)) for each in passages]


def _quote(content: PlaceContent, part: Passage | Element, marks: list[tuple[Span, str | None]]) -> Quote:
    marks = sorted(marks, key=lambda mark: mark[0])
    if content.is_of_links:
        (start, _), instead = marks[0]
        links = (link for link in part.page.links if link.element.start == part.start + start)
        found = quote(part, target=next((link.href for link in links), None))
        return replace(found, instead=(instead,) if instead else ())
    found = quote(part, (span for span, _ in marks))
    known = tuple(instead for _, instead in marks[: len(found.marks)] if instead is not None)
    return replace(found, instead=known if len(known) == len(found.marks) else ())


def _written(content: PlaceContent, span: Span) -> str:
    """Returns what a right place has at a span, as the text that a stale place should have instead."""
    terms = content.terms_in(span)
    if len(terms) == 1 and (value := terms[0].value):
        if content.is_of_links:
            return resolve(content.spot.page.url, value.text) or value.text
        return value.written_out
    return " ".join(content.spot.page.live[span[0] : span[1]].split())


def _is_whole_line(content: PlaceContent, span: Span) -> bool:
    first, last = (content.spot.page.passage_at(at) for at in (span[0], span[1] - 1))
    return span[0] < span[1] and content.terms_in(span) == content.terms_in((first.start, last.end))


def _with_earlier_text(quotes: list[Quote], background: PlaceBackground) -> list[Quote]:
    if not background.change:
        return quotes
    return [replace(quotes[0], was=background.change.was.text, was_marks=background.change.was.marks), *quotes[1:]]


def _reason(constraint: Constraint, right_side: RightSide) -> Message:
    if constraint.kind is Rule.INCLUSION:
        rule = say("The constraint “{name}” says that all of the part is in the whole.", name=constraint.name)
        otherwise = say("No history says which is newer, so the whole is taken as right.")
    else:
        rule = say("The constraint “{name}” says that these places agree.", name=constraint.name)
        otherwise = say("No history says which is newer, so its first place is taken as right.")
    return say("{rule} {ground}", rule=rule, ground=_GROUNDS.get(right_side.ground, otherwise))
