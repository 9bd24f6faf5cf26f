"""The edges between a list's pieces: the paper's weights, with links, element boundaries and repeated markup."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from segmentation import tuning
from segmentation.evidence import Evidence, features_of
from segmentation.lists import Details, detail_page
from segmentation.path import Edge, shortest_path
from segmentation.pattern import Pattern, Phase
from segmentation.pieces import NEW_CONTAINER


class Graph:
    """Cut point n lies before piece n. An edge holds one anchor at most, so it has one detail page to match."""

    def __init__(self, pattern: Pattern, details: Details) -> None:
        self._pattern = pattern
        self._pieces = pieces = pattern.pieces
        self._offsets = [0, *accumulate(len(piece.runs) for piece in pieces)]  # of each piece's first feature
        features = features_of(pieces[0].page, (run for piece in pieces for run in piece.runs))
        self._evidence = Evidence(
            features, {url: features_of(page, page.runs) for url, page in details.items() if page}
        )

    def records(self) -> list[Edge]:
        """Markup shows what repeats, but not where each repeat begins, so every phase gets a path."""
        paths = [self.path(phase) for phase in self._pattern.phases]
        return [edge for edge in min(paths, key=lambda path: sum(edge.weight for edge in path)) if edge.is_record]

    def path(self, phase: Phase) -> list[Edge]:
        return shortest_path(len(self._pieces), lambda start: self.edges(start, phase))

    def edges(self, start: int, phase: Phase) -> Iterator[Edge]:
        pattern = self._pattern
        skip = tuning.SKIP_ANCHOR if self._pieces[start].anchor else tuning.SKIP
        yield Edge(start, start + 1, tuning.SKIP_DIVIDER if start in pattern.dividers else skip, is_record=False)
        first = bisect_left(pattern.cores, start)
        for core in pattern.cores[first : bisect_left(pattern.cores, start + tuning.LONGEST_HEAD + 1, first)]:
            if any(self._pieces[index].anchor or self._parted(index + 1) for index in range(start, core)):
                break
            opening = self._head_weight(start, core, phase)
            for end, closing in self._tail_weights(core, phase):
                yield Edge(start, end, opening + closing + self._paper_weight(start, core, end))

    def _parted(self, index: int) -> bool:
        return self._pieces[index].gap == NEW_CONTAINER

    def _head_weight(self, start: int, core: int, phase: Phase) -> float:
        weight = 0.0 if self._pieces[core].anchor else tuning.NO_ANCHOR
        wanted = dict(phase.head)
        for index in range(core - 1, start - 1, -1):
            kind = self._pieces[index].kind
            weight += tuning.LATE_ANCHOR + self._boundary_weight(index + 1, start, phase)
            if index in self._pattern.dividers:
                weight += tuning.DIVIDER_INSIDE
            elif wanted.get(kind):
                wanted[kind] -= 1
            else:
                weight += tuning.UNEXPECTED
        return weight + tuning.MISSING * sum(wanted.values())

    def _tail_weights(self, core: int, phase: Phase) -> Iterator[tuple[int, float]]:
        """Each cut point at which the record could end, and what the pieces up to there weigh."""
        weight = tuning.MISSING * phase.tail.total()
        yield core + 1, weight
        taken: Counter[str] = Counter()
        for index in range(core + 1, min(core + 1 + tuning.LONGEST_TAIL, len(self._pieces))):
            piece = self._pieces[index]
            if piece.anchor or self._parted(index):
                return
            taken[piece.kind] += 1
            weight += self._boundary_weight(index, core, phase)
            if index in self._pattern.dividers:
                weight += tuning.DIVIDER_INSIDE
            elif taken[piece.kind] <= phase.tail[piece.kind]:
                weight -= tuning.MISSING
            else:
                weight += (
                    tuning.OPTIONAL if taken[piece.kind] <= self._pattern.optional[piece.kind] else tuning.UNEXPECTED
                )
            yield index + 1, weight

    def _boundary_weight(self, index: int, opening: int, phase: Phase) -> float:
        """For holding the gap before a piece, if it is stronger than records hold or than the one that opens this."""
        return tuning.BOUNDARY * (self._pieces[index].gap > min(phase.strongest_gap, self._pieces[opening].gap))

    def _paper_weight(self, start: int, core: int, end: int) -> float:
        anchor = self._pieces[core].anchor
        if not anchor or (url := detail_page(anchor)) not in self._evidence.unique:
            return 0
        first, last = self._offsets[start], self._offsets[end]
        weight = self._evidence.weight(first, last, url)
        # Detail pages mention other items, so only unique features between the neighbouring anchors form the block.
        anchored = self._pattern.anchored
        position = bisect_left(anchored, core)
        low = self._offsets[anchored[position - 1] + 1] if position else 0
        high = self._offsets[anchored[position + 1]] if position + 1 < len(anchored) else self._offsets[-1]
        unique = self._evidence.unique[url]
        cut = bisect_left(unique, low) < bisect_left(unique, first) or bisect_left(unique, last) < bisect_left(
            unique, high
        )
        return tuning.CONTIGUITY * min(1 if weight is None else weight, 1) + tuning.BLOCK_CUT * cut
