"""Groups mentions into facts: one statement with all of its copies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from constraints.findings import LONGEST_QUOTE
from discovery import tuning
from discovery.mentions import KINDS, Form, Mention
from pages.archive import edition_of
from pages.edits.vocabulary import is_generic
from pages.values import ValueKind

# Such a value is the same thing wherever it stands.
_IDENTIFYING = frozenset({ValueKind.PHONE, ValueKind.EMAIL, ValueKind.LINK})


class Copy(NamedTuple):
    page: int
    url: str
    site: str
    mention: Mention


@dataclass(frozen=True)
class Fact:
    key: str  # the same from cycle to cycle
    copies: tuple[Copy, ...]  # the first is the one that the others are held against
    sure: bool = True  # False if nothing but a rare value ties the copies

    @cached_property
    def pages(self) -> frozenset[int]:
        return frozenset(copy.page for copy in self.copies)

    @cached_property
    def wordings(self) -> int:
        return len({copy.mention.wording for copy in self.copies})

    @cached_property
    def forms(self) -> frozenset[int]:
        return frozenset(copy.mention.form for copy in self.copies)

    @cached_property
    def stake(self) -> float:
        return max(copy.mention.stake for copy in self.copies if copy.mention.form != Form.WHOLE)

    @property
    def kind(self) -> ValueKind | None:
        """Of the value that it is, or that its text holds."""
        return KINDS[kind] if (kind := self.copies[0].mention.kind) >= 0 else None


def facts_of(key: int, copies: Sequence[Copy]) -> Iterator[Fact]:
    """The facts among the mentions of one key, which are in order of pages."""
    copies = _of_latest_edition(copies)
    if not any(copy.mention.form != Form.WHOLE for copy in copies):
        return
    if copies[0].mention.form != Form.VALUE:
        standing_alone = sorted(copies, key=lambda copy: copy.mention.form >= Form.NAME and copy.mention.form)
        groups, sure = [standing_alone], True
    else:
        groups, sure = _by_topic(copies)
    firsts: Counter[int] = Counter()
    for group in groups:
        firsts[first := min(copy.page for copy in group)] += 1
        suffix = f"-{first}-{firsts[first]}" if len(groups) > 1 and group is not groups[0] else ""
        fact = Fact(f"{key:016x}{suffix}", tuple(_few_per_page(group)), sure)
        if len(fact.pages) > 1:
            yield fact


def widest(facts: Iterable[Fact]) -> list[Fact]:
    """Without those that another says in full, such as each line of a footer."""
    kept: list[Fact] = []
    spans: dict[int, list[tuple[int, int, int]]] = defaultdict(list)  # per page: start, end and position in `kept`
    tied: set[frozenset[tuple[int, int]]] = set()
    for fact in sorted(facts, key=_widest_first):
        ends = frozenset((copy.page, copy.mention.start) for copy in fact.copies)
        holders = Counter(
            holder
            for copy in fact.copies
            for holder in {
                n for start, end, n in spans[copy.page] if start <= copy.mention.start <= copy.mention.end <= end
            }
        )
        # Past MOST_PAGES, each fact has only a sample of its pages.
        needed = len(fact.copies) / (2 if len(fact.pages) >= tuning.MOST_PAGES else 1)
        if any(count >= needed and _stands_for(kept[n], fact) for n, count in holders.items()):
            continue
        if Form.WHOLE in fact.forms:
            if ends in tied:  # each includes the other
                continue
            tied.add(ends)
        for copy in fact.copies:
            if copy.mention.form != Form.WHOLE:
                spans[copy.page].append((copy.mention.start, copy.mention.end, len(kept)))
        kept.append(fact)
    return kept


def _widest_first(fact: Fact) -> tuple[bool, int, int, str]:
    """Of two passages that include each other the shorter is the part, so inclusions go the other way, and last."""
    length = max(copy.mention.end - copy.mention.start for copy in fact.copies if copy.mention.form != Form.WHOLE)
    is_inclusion = Form.WHOLE in fact.forms
    return is_inclusion, length if is_inclusion else -length, -len(fact.copies), fact.key


def _stands_for(wider: Fact, fact: Fact) -> bool:
    """A block too long to quote does not show a fee or a phone number in it, so that is offered too."""
    is_long = lambda mention: mention.end - mention.start > LONGEST_QUOTE  # noqa: E731
    return fact.stake < tuning.HIGH_STAKE or is_long(fact.copies[0].mention) or not is_long(wider.copies[0].mention)


def _of_latest_edition(copies: Sequence[Copy]) -> Sequence[Copy]:
    """The pages of an earlier year or version differ on purpose."""
    editions = {copy.url: _edition(copy.url) for copy in copies}
    latest = max(editions.values(), default=())
    return [copy for copy in copies if editions[copy.url] in ((), latest)]


def _edition(url: str) -> tuple[int, ...]:
    return tuple(int(number) for number in edition_of(url).split(".") if number.isdecimal())


def _by_topic(copies: Sequence[Copy]) -> tuple[list[list[Copy]], bool]:
    """Groups the copies of a value that are about one thing, the most fully written first. False if that is a guess."""
    copies = sorted(copies, key=lambda copy: copy.mention.start - copy.mention.end)
    kind = KINDS[copies[0].mention.kind]
    if kind in _IDENTIFYING:
        return [copies], True
    groups: list[tuple[set[str], list[Copy]]] = []
    for copy in copies:
        topic = {word for word in copy.mention.topic.decode(errors="ignore").split() if not is_generic(word)}
        shared = [len(topic & words) * _may_join(copy, group) for words, group in groups]
        if max(shared, default=0) >= (1 if tuning.VALUE_STAKES[kind] >= tuning.HIGH_STAKE else 2):
            words, group = groups[shared.index(max(shared))]
            words |= topic
            group.append(copy)
        else:
            groups.append((topic, [copy]))
    tied = [group for _, group in groups if len({copy.page for copy in group}) > 1]
    is_rare = len({copy.mention.wording for copy in copies}) <= tuning.FEW_WORDINGS
    if not tied and is_rare:
        return [[copy for copy in copies if _may_join(copy, copies)]], False
    return sorted(tied, key=lambda group: min(copy.page for copy in group)), True


def _may_join(copy: Copy, group: Sequence[Copy]) -> bool:
    detail = next((other.mention.detail for other in group if other.mention.detail), 0)
    return not detail or copy.mention.detail in (0, detail)


def _few_per_page(copies: Iterable[Copy]) -> Iterator[Copy]:
    taken: dict[int, list[Mention]] = defaultdict(list)
    for copy in copies:
        own, mention = taken[copy.page], copy.mention
        if len(own) < tuning.PLACES_PER_PAGE and all(m.end <= mention.start or mention.end <= m.start for m in own):
            own.append(mention)
            yield copy
