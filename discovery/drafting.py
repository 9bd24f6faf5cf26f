"""Writes a fact or a list page as a proposal: names it, and finds the places at which it can be checked."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from math import log10
from typing import NamedTuple
from urllib.parse import urljoin

from constraints.checks.dispute import failing
from constraints.constraint import Comparison, Constraint, Rule
from constraints.findings import Quote, cut, quote
from discovery.facts import SAME_AGAIN, Copy, Fact, weigh
from discovery.proposal import Proposal
from discovery.sketch import Form
from discovery.values import is_in_bibliography, may_change, subject_of
from pages.context import LONGEST_CARD, context_of, in_frame, is_heading
from pages.force import is_volatile, records_the_past
from pages.message import Message, say
from pages.page import Element, Mention, Page, Passage, Span, upwards
from pages.places import Place
from pages.places.naming import place_of
from pages.places.spot import locate
from pages.statements import statement_at
from pages.targets import is_file
from pages.terms import meanings_of
from pages.values import ValueKind
from pages.words import words

LONGEST_SUBJECT = 60  # characters of page text in a proposal's name
VARIANT = 0.7  # the share of a list's words that a better proposal has, from which it is a variant of that
FEWEST_ITEMS = 3  # of a list or menu

PageAt = Callable[[Copy], Page]

CATALOG_STAKE = 0.6  # the stake of a list of ten records; it is twice that from a hundred
MOST_CATALOGS = 10

# What tells the pages of one list apart: a page number, an order or a filter.
_VIEW = re.compile(r"\?.*|(?:/index\.\w+|[/_-](?:page|p)[/_-]?\d+(?:\.\w+)?)?/?$")


class DraftRequest(NamedTuple):
    """A fact to draft. Given its former proposal, only its first page and the edited ones are parsed."""

    fact: Fact
    min_ratio: float
    rivals: Sequence[Constraint]  # constraints with places on all its pages, which may watch it already
    former: Proposal | None
    edited: Collection[str]


def draft(request: DraftRequest, page_at: PageAt) -> Proposal | None:
    """Drafts the proposal for a fact. Gives None if the fact never changes, holds on no two pages, or is watched."""
    fact = request.fact
    compare = Comparison.TEXT
    if fact.form in (Form.VALUE, Form.LINK):
        compare = Comparison(fact.kind or ValueKind.LINK)
    first = next((copy for copy in fact.copies if _is_lasting(copy, page_at)), None)
    if not first or first.form == Form.WHOLE or any(_watches(each, fact, compare, page_at) for each in request.rivals):
        return None
    part, span = _part(first, page_at)
    if not _is_kept_up(fact, part):
        return None
    summary = _name(fact, part, span)
    rule = Constraint(str(summary), Rule.EQUAL, compare=compare)
    if fact.is_inclusion:
        rule = Constraint(str(summary), Rule.INCLUSION, min_ratio=request.min_ratio)
    placed = _places(request, first, rule, page_at)
    if len(urls := {place.url for place in placed}) < 2:
        return None
    _, reasons = weigh(fact.only_on(urls))
    return Proposal(summary, reasons, tuple(placed.values()), replace(rule, places=tuple(placed)))


def _places(request: DraftRequest, first: Copy, rule: Constraint, page_at: PageAt) -> dict[Place, Quote]:
    """Gives the first copy's place, then those that agree with it. Nothing if the check cannot read the first."""
    fact, former = request.fact, request.former
    unread = (copy for copy in fact.copies if copy is not first and (not former or copy.page.url in request.edited))
    others = [c for c in unread if _is_lasting(c, page_at) and _says_the_same(first, c, request.min_ratio, page_at)]
    fresh = [_place(copy, page_at) for copy in (first, *others)]
    places = tuple(place for place, _ in fresh)
    failed = failing(replace(rule, places=places), {copy.page.url: page_at(copy) for copy in (first, *others)})
    if 0 in failed:
        return {}
    anchor, *agreeing = (each for position, each in enumerate(fresh) if position not in failed)
    if former and former.constraint:
        known = zip(former.constraint.places, former.quotes, strict=True)
        agreeing += (each for each in known if each[0].url not in request.edited)
    urls, placed = list(fact.pages), dict([anchor])
    for place, quoted in sorted(agreeing, key=lambda each: urls.index(each[0].url)):
        placed.setdefault(place, quoted)
    return placed


def _watches(constraint: Constraint, fact: Fact, compare: Comparison, page_at: PageAt) -> bool:
    """Says whether each copy is within a place of the constraint, which compares what the fact is."""

    def covers(place: Place, copy: Copy) -> bool:
        spot = locate(place, page_at(copy)) if place.url == copy.page.url else None
        return spot is not None and spot.span[0] <= copy.start and copy.end <= spot.span[1]

    is_compared = constraint.compare in (Comparison.TEXT, compare, fact.kind)
    return is_compared and all(any(covers(place, copy) for place in constraint.places) for copy in fact.copies)


def _place(copy: Copy, page_at: PageAt) -> tuple[Place, Quote]:
    part, span = _part(copy, page_at)
    links = part.page.links if copy.form == Form.LINK else ()
    target = next(
        (link.href for link in links if (link.element.start, link.element.end) == (copy.start, copy.end)), None
    )
    return place_of(part, span), quote(part, [span] if span else (), target)


def _part(copy: Copy, page_at: PageAt) -> tuple[Passage | Element, Span | None]:
    """Gives the passage or block that a copy is, or that it is in and where."""
    passage = page_at(copy).passage_at(copy.start)
    if copy.form > Form.WHOLE:
        return passage, (copy.start - passage.start, min(copy.end, passage.end) - passage.start)
    if copy.end <= passage.end:
        return passage, None
    return next(element for element in upwards(passage.element) if element.end >= copy.end), None


def _is_lasting(copy: Copy, page_at: PageAt) -> bool:
    """Says whether a copy is no stamp, citation or record of the past. Values were checked for that earlier."""
    if copy.form == Form.VALUE:
        return True
    part, span = _part(copy, page_at)
    lines = part.passages if isinstance(part, Element) else [part]
    if len(lines) <= LONGEST_CARD and is_in_bibliography(statement_at(Mention.whole(lines[-1]))):
        return in_frame(lines[-1])
    if not isinstance(part, Passage):
        return True
    spans = [span] if span else [(value.start, value.end) for value in part.values]
    volatile = all(is_volatile(part, each) for each in spans) if spans else is_volatile(part)
    return not volatile and not records_the_past(part)


def _is_kept_up(fact: Fact, part: Passage | Element) -> bool:
    """Says whether a repeated text is likely to be edited. Plain prose seldom is, so it needs several sites."""
    passages = part.passages if isinstance(part, Element) else [part]
    if fact.form > Form.WHOLE or len(fact.sites) > 1:
        return True
    if _is_menu(passages):
        return not fact.is_inclusion  # its whole is a variant of it
    items = sum(each.element.tag == "li" or any(is_file(link.url or "") for link in each.links) for each in passages)
    return fact.form == Form.LIST or items >= FEWEST_ITEMS or any(map(may_change, passages))


def _is_menu(passages: Sequence[Passage]) -> bool:
    """Says whether most of some passages are little but links to pages of their own host."""
    home = urljoin(passages[0].page.url, "/")
    lines = (each for each in passages if 2 * sum(len(link.element.text) for link in each.links) > len(each.text))
    urls = (link.url or home for line in lines for link in line.links)
    count = sum(url.startswith(home) and not is_file(url) for url in urls)
    return count >= FEWEST_ITEMS and 2 * count > len(passages)


def _says_the_same(part: Copy, whole: Copy, ratio: float, page_at: PageAt) -> bool:
    """Says whether what a whole lacks of its part is wording, not substance.

    Two entries written from one form share most of their words, and differ in just those that say what each is about.
    """
    if whole.form != Form.WHOLE:
        return True
    lines, others = (page_at(copy).text[copy.start : copy.end].split("\n") for copy in (part, whole))
    present = frozenset().union(*map(meanings_of, others))
    within = (word for line in lines for sentence in line.split(". ") for word in sentence.split()[1:])
    names = meanings_of(" ".join(word for word in within if word.istitle()))
    return names <= present and all(len(own & present) >= ratio * len(own) for own in map(meanings_of, lines))


def _name(fact: Fact, part: Passage | Element, span: Span | None) -> Message:
    """Names a proposal as a person would: by what it is, and what it is about."""
    if isinstance(part, Element):
        return _name_block(part, fact.form == Form.LIST)
    if not span and _is_menu([part]):
        return say("Menu: {subject}", subject=_short(part.text))
    if not span:
        return say("“{text}”", text=_short(part.text))
    match fact.form:
        case Form.NAME:
            return say("The name “{text}”", text=part.text[slice(*span)])
        case Form.LINK:
            return say("Where the link “{text}” leads", text=_short(part.text[slice(*span)]))
        case Form.PLACEHOLDER:
            return say("Still open: {subject}", subject=_short(subject_of([statement_at(Mention(part, span))])))
    return _name_value(fact.kind, _short(fact.subject))


def _name_value(kind: ValueKind | None, subject: str) -> Message:
    match kind:
        case ValueKind.DATE:
            return say("Date: {subject}", subject=subject)
        case ValueKind.TIME:
            return say("Time: {subject}", subject=subject)
        case ValueKind.MONEY:
            return say("Amount: {subject}", subject=subject)
        case ValueKind.PHONE:
            return say("Phone number: {subject}", subject=subject)
        case ValueKind.EMAIL:
            return say("E-mail address: {subject}", subject=subject)
        case ValueKind.VERSION:
            return say("Version: {subject}", subject=subject)
    return say("Number: {subject}", subject=subject)


def _name_block(element: Element, is_list: bool) -> Message:
    passages = element.passages[:8]
    first = passages[0]
    opening = _short(" · ".join(passage.text for passage in passages))
    if any("footer" in (each.tag, each.attr("id"), *each.classes) for each in upwards(element)):
        return say("Footer: {subject}", subject=opening)
    if _is_menu(element.passages):
        return say("Menu: {subject}", subject=opening)
    heading = first.text if is_heading(first) else context_of(first).heading if is_list else ""
    if is_list:
        return say("List: {subject}", subject=_short(heading) or opening)
    return say("Section: {subject}", subject=_short(heading) or opening)


def _short(text: str) -> str:
    return cut(" ".join(text.split()), (), LONGEST_SUBJECT)[0]


def is_variant(proposal: Proposal, other: Proposal) -> bool:
    """Says whether a proposal is a second menu or footer beside another, or a list with little that the other lacks."""
    sorts = {each.summary.template.partition(":")[0] for each in (proposal, other)}  # as `_name_block` gives them
    if sorts in ({"Menu"}, {"Footer"}):
        return True
    if not sorts <= {"Menu", "Footer", "List", "Section"}:
        return False
    own, theirs = (frozenset(words(each.quotes[0].text)) for each in (proposal, other))
    return len(own & theirs) >= VARIANT * len(own)


class ListPage(NamedTuple):
    url: str
    site: str
    title: str
    records: int


def propose_catalogs(lists: Sequence[ListPage], tracked: Collection[str]) -> Iterator[tuple[ListPage, float, Proposal]]:
    """Yields a scored proposal for the first page of each of the longest lists that no catalog tracks."""
    taken = {_VIEW.sub("", url) for url in tracked}
    firsts: dict[str, ListPage] = {}
    for page in sorted(lists, key=lambda page: (len(page.url), page.url)):
        if (address := _VIEW.sub("", page.url)) not in taken:
            firsts.setdefault(address, page)
    for better, page in enumerate(sorted(firsts.values(), key=lambda page: -page.records)[:MOST_CATALOGS]):
        title = page.title or page.url
        reason = say("It lists {count} records, each of which can be held against its own page.", count=page.records)
        proposal = Proposal(say("Catalog: {subject}", subject=title), (reason,), (Quote(page.url, title, title=title),))
        yield page, CATALOG_STAKE * min(log10(page.records), 2) * SAME_AGAIN**better, proposal
