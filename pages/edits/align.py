"""Pairs the passages of two versions of a page, after Heckel: unique passages first, then their neighbours."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz

from pages.context import is_bare, shared_depth
from pages.edits.tuning import ALIKE_ANYWHERE, ALIKE_NEARBY, COMPARED_LENGTH, REACH
from pages.page import Page, Passage


class Pair(NamedTuple):
    old: Passage | None  # None if it was added
    new: Passage | None  # None if it was removed


class _Gap(NamedTuple):
    """Passages without a partner, which stand at the same place in both versions."""

    old: list[int]
    new: list[int]
    closed: bool  # its neighbours on both sides are the same in both versions


def align(old: Page, new: Page) -> list[Pair]:
    """The passages that were edited, added or removed, in page order. One that only moved is not among them."""
    return [] if old.live == new.live else _aligned(old, new).changes()


def successors(old: Page, new: Page) -> dict[Passage, Passage]:
    """What each passage of a page's text and metadata has become. One that was removed is left out."""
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
        """A bare value in new company is left out: when deadlines slip, one row takes the date of the next."""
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

    def changes(self) -> list[Pair]:
        found = list(self._removed_after(-1))
        for j, passage in enumerate(self.new):
            if (i := self.backward.get(j)) is None:
                found.append(Pair(None, passage))
                continue
            if self.old_texts[i] != self.new_texts[j]:
                found.append(Pair(self.old[i], passage))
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
        """How closely the markup ties a passage to its neighbour: a cell moves with its row, not with the next."""
        return shared_depth(self.old[i], self.old[i + step]) if 0 <= i + step < len(self.old) else 0

    def _removed_after(self, i: int) -> Iterator[Pair]:
        while (i := i + 1) not in self.forward:
            yield Pair(self.old[i], None)


def _readable(page: Page) -> tuple[list[Passage], list[str]]:
    """The passages that are not wholly struck out, and what they say."""
    if not page.struck:
        return page.passages, [passage.text for passage in page.passages]
    passages = [passage for passage in page.passages if not passage.live.isspace()]
    return passages, [" ".join(passage.live.split()) for passage in passages]


def _runs(numbers: list[int]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in run]
