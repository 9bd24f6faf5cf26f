"""Pairs the passages of two versions of a page, after Heckel, and says which words and values differ in a pair."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import distance, fuzz

from pages.context import is_bare, shared_depth
from pages.edits.edit import ALIKE_ANYWHERE, REACH
from pages.page import Page, Passage, Span
from pages.terms import Term

# Likeness runs from 0 to 100.
ALIKE_NEARBY = 55  # the likeness from which two passages between the same neighbours count as one that was edited
COMPARED_LENGTH = 1000  # characters of a passage that decide its likeness

MOST_TERMS = 5000  # differing terms in one passage; aligning more would take megabytes, so they are one difference


class PassagePair(NamedTuple):
    old: Passage | None  # None if it was added
    new: Passage | None  # None if it was removed


class _Gap(NamedTuple):
    """Passages without a partner, which stand at the same place in both versions."""

    old: list[int]
    new: list[int]
    closed: bool  # its neighbours on both sides are the same in both versions


def align(old: Page, new: Page) -> list[PassagePair]:
    """Pairs the passages that were edited, added or removed, in page order. Those that only moved are left out."""
    return [] if old.live == new.live else _aligned(old, new).changes()


def successors(old: Page, new: Page) -> dict[Passage, Passage]:
    """Maps each passage of a page's text and metadata to what it has become. Removed passages are left out."""
    alignments = (_aligned(*parts) for parts in zip(old.parts, new.parts, strict=True))
    return {each.old[i]: each.new[j] for each in alignments for i, j in each.forward.items() if 0 <= i < len(each.old)}


def _aligned(old: Page, new: Page) -> "_Alignment":
    alignment = _Alignment(old, new)
    alignment.match_unique()
    alignment.match_neighbours()
    for gap in alignment.gaps():
        if gap.closed:
            alignment.match_within(gap)
    alignment.match_equal(*alignment.unmatched())  # those that only moved
    for gap in alignment.gaps():
        alignment.match_alike(gap.old, gap.new, ALIKE_NEARBY)
    alignment.match_alike(*alignment.unmatched(), ALIKE_ANYWHERE)
    for gap in alignment.gaps():
        alignment.match_by_position(gap)
    return alignment


class _Alignment:
    def __init__(self, old: Page, new: Page) -> None:
        self.old, self.old_texts = _readable(old)
        self.new, self.new_texts = _readable(new)
        # The two ends of the page are partners, so every run of passages has a neighbour on each side.
        self.forward = {-1: -1, len(self.old): len(self.new)}
        self.backward = {-1: -1, len(self.new): len(self.old)}

    def match(self, i: int, j: int) -> None:
        self.forward[i], self.backward[j] = j, i

    def unmatched(self) -> tuple[list[int], list[int]]:
        old = [i for i in range(len(self.old)) if i not in self.forward]
        return old, [j for j in range(len(self.new)) if j not in self.backward]

    def match_unique(self) -> None:
        """Pairs texts that occur once in each version, but no bare value with new neighbours: it may be another's."""
        old, new = self.old_texts, self.new_texts
        old_counts, new_counts = Counter(old), Counter(new)
        positions = {text: j for j, text in enumerate(new) if new_counts[text] == old_counts[text] == 1}
        for i, text in enumerate(old):
            if (j := positions.get(text)) is not None:
                in_same_company = old[i - 1 : i + 2] == new[j - 1 : j + 2] != []
                if in_same_company or not is_bare(self.old[i]):
                    self.match(i, j)

    def match_neighbours(self) -> None:
        for step in (1, -1):
            for i, j in sorted(self.forward.items()):
                while 0 <= (i := i + step) < len(self.old) and 0 <= (j := j + step) < len(self.new):
                    if i in self.forward or j in self.backward or self.old_texts[i] != self.new_texts[j]:
                        break
                    self.match(i, j)

    def match_within(self, gap: _Gap) -> None:
        one_row = len({self.old[i].element.parent for i in gap.old}) == 1 and self.old[gap.old[0]].element.tag == "td"
        if len(gap.old) == len(gap.new) and (len(gap.old) == 1 or one_row):
            self.match_by_position(gap)
        else:
            self.match_equal(gap.old, gap.new)

    def match_alike(self, old: list[int], new: list[int], least: float) -> None:
        old, new = [i for i in old if not is_bare(self.old[i])], [j for j in new if not is_bare(self.new[j])]
        scored = []
        for rank, i in enumerate(old):
            middle = rank * len(new) // len(old)
            text = self.old_texts[i][:COMPARED_LENGTH].lower()
            for at in range(max(middle - REACH, 0), min(middle + REACH, len(new))):
                if likeness := fuzz.ratio(text, self.new_texts[new[at]][:COMPARED_LENGTH].lower(), score_cutoff=least):
                    # A point for each step out of place settles which of several near-equal lines is meant.
                    scored.append((abs(at - middle) - likeness, i, new[at]))
        for _, i, j in sorted(scored):
            if i not in self.forward and j not in self.backward:
                self.match(i, j)

    def match_by_position(self, gap: _Gap) -> None:
        same_size = gap.closed and len(gap.old) == len(gap.new)
        for i, j in zip(gap.old, gap.new, strict=False):
            if j in self.backward or not (same_size or self.old[i].element.tag == self.new[j].element.tag):
                break
            self.match(i, j)

    def gaps(self) -> list[_Gap]:
        old_runs, new_runs = (list(_runs(side)) for side in self.unmatched())
        starting, ending = {run[0]: run for run in new_runs}, {run[-1]: run for run in new_runs}
        found = []
        for run in old_runs:
            after = starting.get(self.forward[run[0] - 1] + 1)
            before = ending.get(self.forward[run[-1] + 1] - 1)
            if after and after is before:
                found.append(_Gap(run, after, True))
            elif after and self._bond(run[0], -1) >= self._bond(run[-1], 1):
                found.append(_Gap(run, after, False))
            elif before and self._bond(run[-1], 1) >= self._bond(run[0], -1):
                found.append(_Gap(run[::-1], before[::-1], False))
        return found

    def changes(self) -> list[PassagePair]:
        found = list(self._removed_after(-1))
        for j, passage in enumerate(self.new):
            if (i := self.backward.get(j)) is None:
                found.append(PassagePair(None, passage))
                continue
            if self.old_texts[i] != self.new_texts[j]:
                found.append(PassagePair(self.old[i], passage))
            found += self._removed_after(i)
        return found

    def match_equal(self, old: list[int], new: list[int]) -> None:
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for j in new:
            waiting[self.new_texts[j]].append(j)
        for i in old:
            if equal := waiting.get(self.old_texts[i]):
                self.match(i, equal.popleft())

    def _bond(self, i: int, step: int) -> int:
        """Measures how closely the markup ties a passage to its neighbour, since a cell moves with its own row."""
        return shared_depth(self.old[i], self.old[i + step]) if 0 <= i + step < len(self.old) else 0

    def _removed_after(self, i: int) -> Iterator[PassagePair]:
        while (i := i + 1) not in self.forward:
            yield PassagePair(self.old[i], None)


def _readable(page: Page) -> tuple[list[Passage], list[str]]:
    """Returns the passages that are not wholly struck out, and what they say."""
    if not page.struck:
        return page.passages, [passage.text for passage in page.passages]
    passages = [passage for passage in page.passages if not passage.live.isspace()]
    return passages, [" ".join(passage.live.split()) for passage in passages]


def _runs(numbers: list[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in run]


class Hunk(NamedTuple):
    """One difference between two lists of terms, as a range of positions in each."""

    old: range
    new: range


def hunks(old: Sequence[Term], new: Sequence[Term]) -> list[Hunk]:
    """Lists the differences between two lists of terms, ignoring case, width, punctuation and how a value is spelt."""
    found = []
    i = j = 0
    for next_i, next_j in (*_kept(old, new), (len(old), len(new))):
        if i < next_i or j < next_j:
            found.append(Hunk(range(i, next_i), range(j, next_j)))
        i, j = next_i + 1, next_j + 1
    return found


def span_of(terms: Sequence[Term], part: range) -> Span:
    """Returns the span of text that a range of terms covers. An empty range lies at the end of the term before it."""
    if part:
        return terms[part[0]].start, terms[part[-1]].end
    at = terms[part.start - 1].end if part.start else 0
    return at, at


def _kept(old: Sequence[Term], new: Sequence[Term]) -> Iterator[tuple[int, int]]:
    for i, j, size in _blocks(old, new):
        yield from ((i + step, j + step) for step in range(size) if old[i + step].same(new[j + step]))


def _blocks(old: Sequence[Term], new: Sequence[Term]) -> list[tuple[int, int, int]]:
    """Finds the stretches of terms that correspond, each as its old start, its new start and its length."""
    if _same_but_for_values(old, new):
        return [(0, 0, len(old))]
    numbers: dict[str, int] = {}
    before, after = ([numbers.setdefault(term.key, len(numbers)) for term in terms] for terms in (old, new))
    head = distance.Prefix.similarity(before, after)
    tail = distance.Postfix.similarity(before[head:], after[head:])
    if max(len(before), len(after)) - head - tail > MOST_TERMS:
        return [(0, 0, head), (len(before) - tail, len(after) - tail, tail)]
    return [(block.a, block.b, block.size) for block in distance.LCSseq.editops(before, after).as_matching_blocks()]


def _same_but_for_values(old: Sequence[Term], new: Sequence[Term]) -> bool:
    """Says whether two lists of terms differ only in their values, which are then paired by position."""
    shapes = [[term.value.kind if term.value else term.key for term in terms] for terms in (old, new)]
    return shapes[0] == shapes[1] and not all(term.value for term in old)
