"""Cuts a list into records by the shortest path through its cut points, with what its detail pages say."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from math import comb, inf, log2
from typing import NamedTuple

from pages.page import Page, Run
from segmentation import tuning
from segmentation.lists import DetailPages
from segmentation.pattern import Phase, RecordPattern
from segmentation.pieces import NEW_CONTAINER
from segmentation.tuning import ALPHA


def features_of(page: Page, runs: Iterable[Run]) -> list[str]:
    """Returns the text of each run, without the punctuation that joins it to its neighbours."""
    text = page.text
    return [text[start:end].strip(" -–—:：,.|").lower() for start, end, _ in runs]


def entropy(share: float) -> float:
    return -share * log2(share) - (1 - share) * log2(1 - share) if 0 < share < 1 else 0.0


def contiguity(size: int, ones: int, length: int, inside: int, alpha: float = ALPHA) -> float | None:
    """Returns the weight of an interval of `length` features, which holds `inside` of a column's `ones`.

    Entropy is symmetric, so an interval with no ones would score as well as one with nothing else. One that is no
    richer in them than the column therefore has no weight.
    """
    padded = 2 * size
    if inside * padded <= ones * length:
        return None
    within = length * entropy(inside / length)
    without = (padded - length) * entropy((ones - inside) / (padded - length))
    return (within + alpha * without) / (padded * entropy(ones / padded))


class DetailEvidence:
    """The matrix of which features occur on which detail pages, kept as the ones of each column."""

    def __init__(self, features: Sequence[str], details: Mapping[str, Sequence[str]]) -> None:
        self._features = features
        places: dict[str, list[int]] = defaultdict(list)
        for index, feature in enumerate(features):
            if feature:
                places[feature].append(index)
        self._counts = {url: Counter(filter(places.__contains__, texts)) for url, texts in details.items()}
        self._ones = {url: sorted(i for text in found for i in places[text]) for url, found in self._counts.items()}
        spread = Counter(text for found in self._counts.values() for text in found)
        # These features stand once in the list and on one detail page alone. No cut should fall between them.
        self.unique = {
            url: sorted(places[text][0] for text in found if spread[text] == len(places[text]) == 1)
            for url, found in self._counts.items()
        }

    def has_unique(self, start: int, end: int, url: str) -> bool:
        return bisect_left(self.unique[url], start) < bisect_left(self.unique[url], end)

    def weight(self, start: int, end: int, url: str) -> float | None:
        """Weighs an interval as the record of one detail page. Returns None if the page does not match it."""
        ones = self._ones[url]
        inside = ones[bisect_left(ones, start) : bisect_left(ones, end)]
        weight = contiguity(len(self._features), len(ones), end - start, len(inside))
        if weight is None:
            return None
        # Equal features that can only match one position on the page belong to different records.
        single = [text for index in inside if self._counts[url][text := self._features[index]] == 1]
        pairs = sum(comb(count, 2) for count in Counter(single).values()) if len(set(single)) < len(single) else 0
        return weight * 2.0 ** min(pairs, 64)


class Edge(NamedTuple):
    """An interval between two cut points."""

    start: int
    end: int
    weight: float
    is_record: bool = True  # otherwise it is left out, as headings and advertisements are


def shortest_path(size: int, edges: Iterable[Edge]) -> list[Edge]:
    """Finds the lightest path from cut point 0 to `size`. Edges into a point must come before those out of it."""
    distances = [0.0] + [inf] * size
    arrivals: dict[int, Edge] = {}
    for edge in edges:
        if (distance := distances[edge.start] + edge.weight) < distances[edge.end]:
            distances[edge.end], arrivals[edge.end] = distance, edge
    path = []
    while size:
        path.append(arrivals[size])
        size = path[-1].start
    return path[::-1]


class CutGraph:
    """The ways to cut a list. Cut point n lies before piece n, and an edge holds one anchor at most."""

    def __init__(self, pattern: RecordPattern, details: DetailPages) -> None:
        self._pattern = pattern
        self._pieces = pieces = pattern.pieces
        self._offsets = [0, *accumulate(len(piece.runs) for piece in pieces)]  # each piece's first feature
        features = features_of(pieces[0].page, (run for piece in pieces for run in piece.runs))
        self._evidence = DetailEvidence(
            features, {url: features_of(page, page.runs) for url, page in details.items() if page}
        )

        self._read = {  # the detail page of each anchor's piece, where it was read
            index: url
            for index in pattern.anchored
            if (anchor := pieces[index].anchor) and (url := anchor.detail_page) in self._evidence.unique
        }

        self._paper_weight_of = cache(self._paper_weight)  # it is the same in every phase

    def records(self) -> list[Edge]:
        """Returns the edges that are records. Every phase is tried, as markup does not show where a repeat begins."""
        paths = [shortest_path(len(self._pieces), self.edges(phase)) for phase in self._pattern.phases]
        return [edge for edge in min(paths, key=lambda path: sum(edge.weight for edge in path)) if edge.is_record]

    def edges(self, phase: Phase) -> Iterator[Edge]:
        """Yields, for each piece, the edges of the records around it, and then the edge that leaves it out."""
        for index, piece in enumerate(self._pieces):
            if index in self._pattern.cores:
                tails = list(self._tail_weights(index, phase))
                for start, opening in self._head_weights(index, phase):
                    for end, closing in tails:
                        yield Edge(start, end, opening + closing + self._paper_weight_of(start, index, end))
            skip = tuning.SKIP_ANCHOR if piece.anchor else tuning.SKIP
            yield Edge(index, index + 1, tuning.SKIP_DIVIDER if index in self._pattern.dividers else skip, False)

    def _head_weights(self, core: int, phase: Phase) -> Iterator[tuple[int, float]]:
        """Yields each cut point at which the record around a piece could begin, with the weight from there."""
        weight = tuning.MISSING * phase.head.total() + (0 if self._pieces[core].anchor else tuning.MISSING)
        yield core, weight
        wanted = dict(phase.head)
        for index in range(core - 1, max(core - tuning.LONGEST_HEAD, 0) - 1, -1):
            if self._pieces[index].anchor or self._pieces[index + 1].gap == NEW_CONTAINER:
                return
            step = self._piece_weight(index, wanted, {}) + self._boundary_weight(index + 1, phase) + tuning.LATE_ANCHOR
            weight += step
            if self._could_win(core, step):
                yield index, weight

    def _tail_weights(self, core: int, phase: Phase) -> Iterator[tuple[int, float]]:
        """Yields each cut point at which the record around a piece could end, with the weight up to there."""
        weight = tuning.MISSING * phase.tail.total()
        yield core + 1, weight
        wanted, allowed = dict(phase.tail), dict(phase.optional)
        for index in range(core + 1, min(core + 1 + tuning.LONGEST_TAIL, len(self._pieces))):
            if self._pieces[index].anchor or self._pieces[index].gap == NEW_CONTAINER:
                return
            step = self._piece_weight(index, wanted, allowed) + self._boundary_weight(index, phase)
            weight += step
            if self._could_win(core, step):
                yield index + 1, weight

    def _piece_weight(self, index: int, wanted: dict[str, int], allowed: dict[str, int]) -> float:
        """Weighs a piece within a record, and uses up one of its kind from those that are `wanted` or `allowed`."""
        if index in self._pattern.dividers:
            return tuning.DIVIDER_INSIDE
        kind = self._pieces[index].kind
        for left, weight in ((wanted, -tuning.MISSING), (allowed, tuning.OPTIONAL)):
            if left.get(kind):
                left[kind] -= 1
                return weight
        return tuning.UNEXPECTED

    def _could_win(self, core: int, step: float) -> bool:
        """Says whether an edge is worth trying. If its last step weighs more than a skip, it needs a detail page."""
        return step <= tuning.SKIP or core in self._read

    def _boundary_weight(self, index: int, phase: Phase) -> float:
        """Weighs the gap before a piece within a record. It costs only if it is stronger than records usually hold."""
        return tuning.BOUNDARY * (self._pieces[index].gap > phase.strongest_gap)

    def _paper_weight(self, start: int, core: int, end: int) -> float:
        if not (url := self._read.get(core)):
            return 0
        first, last = self._offsets[start], self._offsets[end]
        weight = self._evidence.weight(first, last, url)
        low, high = self._reach(core, url)
        cut = self._evidence.has_unique(low, first, url) or self._evidence.has_unique(last, high, url)
        return tuning.CONTIGUITY * min(1 if weight is None else weight, 1) + tuning.BLOCK_CUT * cut

    def _reach(self, core: int, url: str) -> tuple[int, int]:
        """Returns the range of features that a record could hold: up to each neighbour that its page does not name."""
        anchored, offsets = self._pattern.anchored, self._offsets
        position = bisect_left(anchored, core)
        low, high = 0, offsets[-1]
        for before in anchored[max(position - 1, 0) : position]:
            mentioned = self._evidence.has_unique(offsets[before], offsets[before + 1], url)
            low = offsets[core if mentioned else before + 1]
        for after in anchored[position + 1 : position + 2]:
            mentioned = self._evidence.has_unique(offsets[after], offsets[after + 1], url)
            high = offsets[core + 1 if mentioned else after]
        return low, high
