"""Gathers the copies of each fact, merges facts that say the same, and ranks them by how much is at stake."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from math import log2
from typing import NamedTuple, Self

from constraints.findings import LONGEST_QUOTE
from constraints.matcher.pair import Corpus
from discovery.proposal import MOST_ELEMENTS, MOST_PAGES, PLACES_PER_PAGE
from discovery.sketch import Form, wording_of
from discovery.values import month_of, same_facts, stake_of, subject_of
from pages.keys import Query, text_query
from pages.message import Message, say
from pages.statements import Statement
from pages.values import ValueKind
from pages.vocabulary import telling

# What is at stake in text, on the scale of `discovery.values.STAKES`.
STAKES = {
    Form.PLACEHOLDER: 0.7,  # "to be announced" is sure to change
    Form.LIST: 0.63,  # lists and menus gain items, and their copies are forgotten
    Form.BLOCK: 0.5,
    Form.PASSAGE: 0.45,
    Form.LINK: 0.35,
    Form.NAME: 0.35,  # people and venues are replaced every year or two
}
LEAST_WEIGHT = 0.28  # a lighter fact is not offered, however few others a site has
SEASON = 9  # months from the first deadline of an event or a school year to its end
YEARS_BACK = 15  # in which the latest month that the sites name is looked for
FULL_LENGTH = 80  # characters; shorter text says less, and has less at stake
HIGH_STAKE = 0.7  # from here up, a fact must be seen in the quotes of the proposal that watches it
MOST_WHOLES = 12  # wholes of one inclusion; a part that more include is a stock phrase

# Each factor multiplies what is at stake.
REWORDED = 1.4  # no template writes one fact in two ways
ACROSS_SITES = 1.5  # different people look after the copies
CHANGED_APART = 1.5  # it has changed before, by hand
CHANGED_TOGETHER = 0.3  # identical copies changed in one cycle, as a template's do
PER_DOUBLING = 1.06  # for each doubling of its pages, since one of many copies is more easily forgotten
OVERLAP = 0.35  # better proposals already show all of its passages
OVERLAP_POWER = 4  # the power of the share that they show, since a few new places are reason enough to offer it
SAME_AGAIN = 0.85  # for each better proposal of its sort on the same pages, so that one table does not fill the list
SAME_SORT = 0.96  # for each better proposal of its sort anywhere, so that dates do not crowd out names and lists


class Arrival(StrEnum):
    """How the copies of a fact came to be on their pages."""

    WITH_PAGES = "with pages"
    APART = "apart"  # by edits at different times
    TOGETHER = "together"  # by edits in one cycle


class FactPage(NamedTuple):
    """The version of a page that a copy was found in."""

    url: str
    site: str
    version: int
    elements: int
    edition: str


class Copy(NamedTuple):
    page: FactPage
    form: Form
    start: int  # in the page's text
    end: int
    wording: int  # the key of the passage or block that it is in

    def holds(self, other: "Copy") -> bool:
        return self.form != Form.WHOLE and self.start <= other.start and other.end <= self.end


@dataclass(frozen=True)
class Fact:
    key: str  # the same from cycle to cycle
    copies: tuple[Copy, ...]  # the first is the one that the others are held against
    stake: float
    kind: ValueKind | None = None  # the kind of its value, or of the weightiest value in its text
    subject: str = ""  # what a value is called
    arrival: Arrival = Arrival.WITH_PAGES
    month: int = 0  # for a date whose year is known, its month counted from the year 0

    @property
    def form(self) -> Form:
        return self.copies[0].form

    @property
    def is_inclusion(self) -> bool:
        return self.copies[-1].form == Form.WHOLE

    @cached_property
    def pages(self) -> dict[str, FactPage]:
        return {copy.page.url: copy.page for copy in self.copies}

    @cached_property
    def sites(self) -> frozenset[str]:
        return frozenset(page.site for page in self.pages.values())

    @cached_property
    def wordings(self) -> frozenset[int]:
        return frozenset(copy.wording for copy in self.copies)

    def only_on(self, urls: Container[str]) -> Self:
        return replace(self, copies=tuple(copy for copy in self.copies if copy.page.url in urls))


def value_facts(key: str, holders: Sequence[Statement], pages: Mapping[str, FactPage], corpus: Corpus) -> list[Fact]:
    """Makes the facts among the statements of one value. Each is known by the commonest word of its labels."""
    facts: dict[str, Fact] = {}
    for statements, probability in same_facts(holders, corpus):
        first = statements[0]
        assert first.value
        words = Counter(word for each in statements for word in sorted(telling(each.label_words)))
        names = [*(f"{key} {word}" for word, _ in words.most_common()), f"{key} {len(facts)}"]
        name = next(name for name in names if name not in facts)
        copies = [
            Copy(pages[s.url], Form.VALUE, s.start + s.span[0], s.start + s.span[1], wording_of(s.live))
            for s in statements
        ]
        stake = stake_of(first) * probability
        month = max(map(month_of, statements))
        facts[name] = Fact(name, _bounded(copies), stake, first.value.kind, subject_of(statements), month=month)
    return [fact for fact in facts.values() if len(fact.pages) > 1]


def text_facts(key: str, copies: Sequence[Copy], wholes: Sequence[Copy] | None = None) -> list[Fact]:
    """Makes a fact of the copies of one text or, given `wholes`, the fact that each of those includes the text."""
    if wholes is not None:
        own = {copy.page for copy in copies}
        copies = [*copies[:1], *[c._replace(form=Form.WHOLE) for c in wholes if c.page not in own][:MOST_WHOLES]]
    kept = _bounded(copies)
    if len({copy.page for copy in kept}) < 2 or (first := kept[0]).form == Form.WHOLE:
        return []
    substance = min((first.end - first.start) / FULL_LENGTH, 1) ** 0.5 if first.form < Form.WHOLE else 1
    return [Fact(key, kept, STAKES[first.form] * substance)]


def _bounded(copies: Sequence[Copy]) -> tuple[Copy, ...]:
    """Keeps a few copies a page, on the first page and as many of the smallest as a check can afford.

    The pages of an earlier year or version differ on purpose, so those are left out.
    """
    editions = {copy.page: [int(n) for n in copy.page.edition.split(".") if n.isdecimal()] for copy in copies}
    latest = max(editions.values(), default=[])
    pages = [page for page, edition in editions.items() if edition in ([], latest)][:MOST_PAGES]
    pages[1:] = sorted(pages[1:], key=lambda page: (page.elements, page.url))
    affordable = bisect_right(list(accumulate(page.elements for page in pages)), MOST_ELEMENTS)
    taken: dict[FactPage, list[Copy]] = {page: [] for page in pages[:affordable]}
    kept = []
    for copy in copies:
        own = taken.get(copy.page)
        if own is not None and len(own) < PLACES_PER_PAGE:
            own.append(copy)
            kept.append(copy)
    return tuple(kept)


def without_bygones(facts: Iterable[Fact], today: date, count_pages: Callable[[Query, int], int]) -> list[Fact]:
    """Leaves out the dates that are past, and that the sites have moved on from by naming a much later month."""
    now = 12 * today.year + today.month - 1
    months = range(now + 12, now - 12 * YEARS_BACK, -1)
    latest = next((month for month in months if count_pages(_query_for(month), 1)), 0)
    return [fact for fact in facts if not fact.month or fact.month >= min(now - 1, latest - SEASON)]


def _query_for(month: int) -> Query:
    """Builds the query for the pages that name a month, or any of its days."""
    return text_query(f"{month // 12}年{month % 12 + 1}月")  # the one spelling that is the same in every locale


def widest(facts: Iterable[Fact]) -> list[Fact]:
    """Leaves out the facts that a wider one contains, such as each line of a footer, and passes their stake to it."""
    kept: list[Fact] = []
    on_page: dict[str, list[tuple[Copy, int]]] = defaultdict(list)  # with the position of the fact in `kept`
    tied: dict[int, frozenset[int]] = {}  # for each wording, those that an inclusion ties it to
    for fact in sorted(facts, key=_widest_first):
        held: dict[int, set[Copy]] = defaultdict(set)
        for copy in fact.copies:
            for position in (position for other, position in on_page[copy.page.url] if other.holds(copy)):
                held[position].add(copy)
        wider = next((position for position, copies in held.items() if _stands_for(kept[position], fact, copies)), None)
        if wider is not None:
            if fact.kind and fact.stake > kept[wider].stake:
                kept[wider] = replace(kept[wider], stake=fact.stake, kind=fact.kind)
            continue
        if fact.is_inclusion:
            if fact.wordings <= tied.get(fact.copies[0].wording, frozenset()):
                continue
            tied |= dict.fromkeys(fact.wordings, fact.wordings)
        for copy in fact.copies:
            on_page[copy.page.url].append((copy, len(kept)))
        kept.append(fact)
    return kept


def _widest_first(fact: Fact) -> tuple[bool, int, int, str]:
    """Returns the key that sorts facts widest first, and then inclusions, with the shortest part first."""
    length = max(copy.end - copy.start for copy in fact.copies if copy.form != Form.WHOLE)
    return fact.is_inclusion, length if fact.is_inclusion else -length, -len(fact.copies), fact.key


def _stands_for(wider: Fact, fact: Fact, held: set[Copy]) -> bool:
    """Says whether a wider fact, which holds these copies of another, makes that one needless."""
    needed = len(fact.copies) / (2 if len(fact.pages) >= MOST_PAGES else 1)  # past that, each has only a sample
    is_held = len(held) >= needed and {copy.wording for copy in held} == fact.wordings
    # A block too long to quote does not show a fee or a phone number in it, so that is offered too.
    return is_held and (fact.stake < HIGH_STAKE or wider.copies[0].end - wider.copies[0].start <= LONGEST_QUOTE)


def weigh(fact: Fact) -> tuple[float, tuple[Message, ...]]:
    """Gives a fact's score, and a sentence for each thing that counted."""
    score, reasons = fact.stake * PER_DOUBLING ** log2(len(fact.pages) / 2), [_what_is_at_stake(fact)]
    if len(fact.sites) > 1:
        score *= ACROSS_SITES
        reasons.append(say("It is on {count} sites, which different people may look after.", count=len(fact.sites)))
    if len(fact.wordings) > 1 and fact.form not in (Form.NAME, Form.LINK):
        score *= 1 if fact.is_inclusion else REWORDED
        reasons.append(say("Its copies are worded differently, so they are kept by hand."))
    if fact.arrival is Arrival.TOGETHER and len(fact.wordings) == 1:
        score *= CHANGED_TOGETHER
        reasons.append(say("Its copies changed together, so they may come from one template."))
    elif fact.arrival is not Arrival.WITH_PAGES:
        score *= CHANGED_APART
        reasons.append(say("It has changed before."))
    return score, tuple(reasons)


def _what_is_at_stake(fact: Fact) -> Message:
    count = len(fact.pages)
    match fact.kind or fact.form:
        case ValueKind.DATE | ValueKind.TIME:
            return say("{count} pages state this date or time, which visitors plan by.", count=count)
        case ValueKind.MONEY:
            return say("{count} pages state this amount of money.", count=count)
        case ValueKind.PHONE | ValueKind.EMAIL:
            return say("{count} pages give this way to get in touch.", count=count)
        case ValueKind.VERSION | ValueKind.NUMBER:
            return say("{count} pages state this number.", count=count)
        case Form.LINK:
            return say("{count} pages link to this address.", count=count)
        case Form.PLACEHOLDER:
            return say("{count} pages leave this open, and each will need it filled in.", count=count)
        case Form.LIST:
            return say("{count} pages have this list, and a new item belongs in each.", count=count)
    return say("{count} pages say this.", count=count)


def ranked(facts: Iterable[Fact]) -> list[tuple[float, Fact]]:
    """Gives the facts worth offering with their scores, best first. Each sinks for every better one like it."""
    better: dict[str, list[Copy]] = defaultdict(list)
    alike, scored = Counter[object](), []
    worthy = (fact for fact in facts if weigh(replace(fact, arrival=Arrival.WITH_PAGES))[0] >= LEAST_WEIGHT)
    for weight, fact in sorted(((weigh(fact)[0], fact) for fact in worthy), key=_best_first):
        sort, pages = Form.WHOLE if fact.is_inclusion else fact.kind or fact.form, frozenset(fact.pages)
        seen = sum(_is_shown(copy, better[copy.page.url]) for copy in fact.copies) / len(fact.copies)
        if seen == 1 and (fact.form == Form.PASSAGE or sort is ValueKind.NUMBER):
            continue  # what matters in it is offered already
        novelty = OVERLAP ** (seen**OVERLAP_POWER) * SAME_AGAIN ** alike[sort, pages] * SAME_SORT ** alike[sort]
        scored.append((weight * novelty, fact))
        alike.update((sort, (sort, pages)))
        for copy in fact.copies:
            better[copy.page.url].append(copy)
    return sorted(scored, key=_best_first)


def _best_first(scored: tuple[float, Fact]) -> tuple[float, str]:
    return -scored[0], scored[1].key


def _is_shown(copy: Copy, shown: Sequence[Copy]) -> bool:
    """Says whether a better proposal quotes a copy, or its passage."""
    return any(other.wording == copy.wording or (other.start < copy.end and copy.start < other.end) for other in shown)
