"""Cuts a list into records by the shortest path through its cut points.

The weight of an edge comes from the markup that the records repeat, and from what their detail pages say.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise, takewhile
from math import comb, inf, log2
from statistics import median, mode, multimode
from typing import NamedTuple

from pages.page import HEADINGS, Page, Run, links_within
from segmentation import tuning
from segmentation.anchors import Anchor
from segmentation.lists import DetailPages
from segmentation.markup import ITEMS, detail_target, folder_or_script, page_of, same_host, spans_lines
from segmentation.pieces import NEW_CONTAINER, NEW_LINE, Piece
from segmentation.tuning import ALPHA
from segmentation.vocabulary import NAVIGATION_TEXT, PRICE_LABEL


@dataclass(frozen=True)
class GapSplit:
    """One way to split the pieces between two anchors into the tail of one record and the head of the next."""

    head: Counter[str]  # the kinds of the pieces before a record's anchor
    tail: Counter[str]  # the kinds of those after it
    optional: Counter[str]  # what some records have after their tail
    strongest_gap: int  # the strongest gap within a record


class RecordPattern:
    """What the records of a list have in common, learned from the pieces between its anchors.

    `dividers` are the positions of the headings and advertisements between records. `cores` are those of the pieces
    that a record can be built around.
    """

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.anchored = [index for index, piece in enumerate(pieces) if piece.anchor]
        self._sample = [pieces[index] for index in self.anchored[:: len(self.anchored) // tuning.SAMPLE + 1]]
        self._between = self._runs_between()
        self._usual = self._usual_run()
        self.dividers = {index for index, piece in enumerate(pieces) if self._divides(index, piece)}
        # The list ends at the nearest dividers before its first anchor and after its last.
        first = max((index + 1 for index in self.dividers if index < self.anchored[0]), default=0)
        last = min((index for index in self.dividers if index > self.anchored[-1]), default=len(pieces))
        self.cores = {index for index in range(first, last) if self._is_core(index)}

    @cached_property
    def splits(self) -> list[GapSplit]:
        """Every way to split the usual pieces between two anchors."""
        kinds = [piece.kind for piece in self._usual]
        longest_head = 0 if self._sample[0].tag == "dt" else min(len(kinds), tuning.LONGEST_HEAD)
        splits = []
        for cut in range(len(kinds), len(kinds) - longest_head - 1, -1):
            tail, head = Counter(kinds[:cut]), Counter(kinds[cut:])
            splits.append(GapSplit(head, tail, self._most_of_each_kind - tail, self._strongest_gap(cut)))
        return splits

    @cached_property
    def _most_of_each_kind(self) -> Counter[str]:
        """For each kind of piece, the most that follow one anchor and could belong to its record."""
        counts = [Counter(p.kind for p in takewhile(self._may_belong, run)) for run in self._between]
        having = Counter(kind for count in counts for kind in count)
        first = self._sample[0].element
        is_card = first and first.tag != "dt" and (first.tag in ITEMS or spans_lines(first))
        least = max(tuning.STRAY * len(counts), tuning.FEWEST_RECORDS) if is_card and not self._usual else 1
        most: Counter[str] = Counter(dd=tuning.LONGEST_TAIL)
        for count in counts:
            most |= Counter({kind: number for kind, number in count.items() if having[kind] >= least})
        return most

    def unexplained(self) -> Iterator[Anchor]:
        """Yields the anchors that are followed by more than is usual, so that their detail pages could help."""
        for index, following in pairwise([*self.anchored, len(self.pieces)]):
            extra = index + len(self._usual) + 1
            is_followed = extra < following and extra not in self.dividers and self.pieces[extra].gap < NEW_CONTAINER
            if is_followed and (anchor := self.pieces[index].anchor):
                yield anchor

    def _runs_between(self) -> list[list[Piece]]:
        """Returns the pieces between anchors in one container or, if each has its own, the pieces after each."""
        followers, between = [], []
        for index, following in pairwise([*self.anchored, len(self.pieces)]):
            run = list(takewhile(lambda piece: piece.gap < NEW_CONTAINER, self.pieces[index + 1 : following + 1]))
            if run and run[-1].anchor:
                between.append(run[:-1])
            followers.append(run)
        return between or followers

    def _usual_run(self) -> list[Piece]:
        """Returns the commonest run of pieces between two anchors, without headings that only some runs have."""
        sequences = [tuple(piece.kind for piece in run) for run in self._between]
        having = Counter(kind for sequence in sequences for kind in set(sequence))
        commonest = min(multimode(sequences), key=len)
        run = self._between[sequences.index(commonest)][: tuning.LONGEST_TAIL]
        titled = self._sample[0].anchor and self._sample[0].anchor.titled
        least = tuning.USUAL * len(sequences)
        least_of_heading = max((1 - tuning.STRAY) * len(sequences), tuning.FEWEST_RECORDS) if titled else least
        return [piece for piece in run if having[piece.kind] >= (least_of_heading if piece.tag in HEADINGS else least)]

    def _strongest_gap(self, cut: int) -> int:
        """Returns the strongest gap among a record's usual pieces, but none stronger than that between records."""
        before_anchors = [self.pieces[index].gap for index in self.anchored[1:]]
        gaps = [*(piece.gap for piece in self._usual), mode(before_anchors or [NEW_CONTAINER])]
        parting = gaps.pop(cut)
        return max(min(max(gaps, default=NEW_LINE), parting), NEW_LINE)

    def _may_belong(self, piece: Piece) -> bool:
        return piece.kind == "dd" or not (piece.is_heading or piece.is_advert)

    @cached_property
    def _heading_kind(self) -> str | None:
        """The kind of the piece before the first record, if no record has such a piece, so that it is a heading."""
        first = self.anchored[0]
        if not first or self.pieces[first].gap == NEW_CONTAINER:
            return None
        if len(self._shape) >= tuning.TELLING_SHAPE and self._resembles(self.pieces[first - 1]):
            return None  # a record in a wrapper of its own
        kind = self.pieces[first - 1].kind
        return None if kind in ("line", "p", "dd") or kind in {p.kind for p in (*self._usual, *self._sample)} else kind

    def _divides(self, index: int, piece: Piece) -> bool:
        """Says whether a piece is a heading or an advertisement between records, or navigation around them."""
        is_inner = self.anchored[: tuning.FEWEST_RECORDS][-1] < index < self.anchored[-tuning.LABEL_REPEATS :][0]
        if not is_inner and NAVIGATION_TEXT.fullmatch(piece.text):
            return True
        if piece.anchor:
            return self._is_foreign(piece)
        if any(piece.kind == usual.kind and piece.is_heading == usual.is_heading for usual in self._usual):
            return piece.is_advert and not any(usual.is_advert for usual in self._usual)
        if piece.kind == self._sample[0].kind and self._sample[0].is_heading:
            return piece.is_advert
        header_row = piece.tag == "tr" and piece.gap == NEW_CONTAINER and "price" not in piece.shape
        return header_row or piece.kind == self._heading_kind or not self._may_belong(piece)

    def _is_foreign(self, piece: Piece) -> bool:
        """Says whether a piece with an anchor is no record, but a header row, a sidebar or an advertisement."""
        assert piece.anchor
        target = piece.anchor.target
        top_row = piece.tag == "tr" and piece.gap == NEW_CONTAINER and not any(map(str.isdigit, piece.text))
        if not target:
            return top_row or (piece.is_heading and not self._sample[-1].is_heading)
        # The links of a header row sort the table.
        if top_row and "price" in self._shape and any(map(PRICE_LABEL.search, piece.text.split("\n"))):
            return True
        if "price" in self._shape and piece.end - piece.start > tuning.OUTSIZE * self._length:
            return not self._resembles(piece)
        if "price" in self._shape and piece.is_priced:
            return False
        if "sponsored" in piece.anchor.element.attr("rel") or (piece.is_advert and piece.kind != self._kind):
            return True
        odd = piece.kind != self._kind or not same_host(target, piece.page.url)
        return odd and "price" in self._shape and not self._resembles(piece)

    @cached_property
    def _kind(self) -> str:
        return mode(piece.kind for piece in self._sample)

    @cached_property
    def _length(self) -> float:
        return median(piece.end - piece.start for piece in self._sample)

    @cached_property
    def _shape(self) -> frozenset[str]:
        counts = Counter(kind for piece in self._sample for kind in piece.shape)
        return frozenset(kind for kind, count in counts.items() if count >= tuning.USUAL * len(self._sample))

    def _resembles(self, piece: Piece) -> bool:
        """Says whether a piece is made of mostly the same kinds of element as the usual record."""
        shared = len(piece.shape & self._shape)
        return shared >= tuning.RESEMBLANCE * len(self._shape) and len(piece.shape) <= 2 * shared + 2

    def _is_core(self, index: int) -> bool:
        """Says whether a record could be built around a piece: it has an anchor, or looks like those that have."""
        piece = self.pieces[index]
        if index in self.dividers:
            return False
        if piece.anchor:
            return True
        if (piece.kind != self._kind and len(self._shape) < tuning.TELLING_SHAPE) or self._continues(index):
            return False
        is_marked = piece.tag in ITEMS or "." in piece.kind or (piece.tag in HEADINGS and bool(self._usual))
        return (len(self._shape) > 1 or is_marked or self._leads_alike(piece)) and self._resembles(piece)

    def _continues(self, index: int) -> bool:
        """Says whether a piece links to the page of the record before it, or is a row indented by an empty cell."""
        piece, before = self.pieces[index], self.pieces[index - 1].anchor if index else None
        page = before and page_of(before.target)
        linked = any(link.url == page for link in links_within(piece.page, piece.start + tuning.BULLET, piece.end))
        return bool(page and linked) or (_is_indented(piece) and not any(map(_is_indented, self._sample)))

    def _leads_alike(self, piece: Piece) -> bool:
        """Says whether a piece begins with a link to a page that lies beside those of the anchors."""
        anchor = self._sample[0].anchor
        links = links_within(piece.page, piece.start, piece.start + tuning.BULLET)
        return any(
            anchor and detail_target(link) and folder_or_script(link.url) == folder_or_script(anchor.target)
            for link in links
        )


def _is_indented(piece: Piece) -> bool:
    row = piece.element
    return row is not None and row.tag == "tr" and not any(cell.text for cell in row.children[:1])


def features_of(page: Page, runs: Iterable[Run]) -> list[str]:
    """Returns the text of each run, without the punctuation that joins it to its neighbours."""
    text = page.text
    return [text[start:end].strip(" -–—:：,.|").lower() for start, end, _ in runs]


def entropy(share: float) -> float:
    return -share * log2(share) - (1 - share) * log2(1 - share) if 0 < share < 1 else 0.0


def contiguity(size: int, ones: int, length: int, inside: int, alpha: float = ALPHA) -> float | None:
    """Returns the paper's weight for an interval of `length` features, of the `size` that the list has.

    A detail page has `ones` of the list's features, and `inside` of those are in the interval. Entropy is symmetric, so
    an interval with none would score as well as one with nothing else. The result is therefore None unless the interval
    is richer in them than the whole list.
    """
    padded = 2 * size
    if inside * padded <= ones * length:
        return None
    within = length * entropy(inside / length)
    without = (padded - length) * entropy((ones - inside) / (padded - length))
    return (within + alpha * without) / (padded * entropy(ones / padded))


class DetailEvidence:
    """Knows which features of a list occur on which detail pages. A feature is the text of one run."""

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
        """Says whether an interval has a feature that this detail page has, and no other page does."""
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
    is_record: bool = True  # if False, the interval is left out, as headings and advertisements are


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
    """The graph of the ways to cut a list. Cut point n lies before piece n, and an edge holds one anchor at most."""

    def __init__(self, pattern: RecordPattern, details: DetailPages) -> None:
        self._pattern = pattern
        self._pieces = pieces = pattern.pieces
        self._offsets = [0, *accumulate(len(piece.runs) for piece in pieces)]  # each piece's first feature
        features = features_of(pieces[0].page, (run for piece in pieces for run in piece.runs))
        self._evidence = DetailEvidence(
            features, {url: features_of(page, page.runs) for url, page in details.items() if page}
        )

        self._detail_urls = {  # the detail page of each anchor's piece, where it was read
            index: url
            for index in pattern.anchored
            if (anchor := pieces[index].anchor) and (url := anchor.detail_page) in self._evidence.unique
        }

        self._paper_weight_of = cache(self._paper_weight)  # the weight is the same under every split

    def records(self) -> list[Edge]:
        """Returns the edges that are records. Every split is tried, as markup does not show where a record begins."""
        paths = [shortest_path(len(self._pieces), self.edges(split)) for split in self._pattern.splits]
        return [edge for edge in min(paths, key=lambda path: sum(edge.weight for edge in path)) if edge.is_record]

    def edges(self, split: GapSplit) -> Iterator[Edge]:
        """Yields, for each piece, the edges of the records around it, and then the edge that leaves it out."""
        for index, piece in enumerate(self._pieces):
            if index in self._pattern.cores:
                tails = list(self._tail_weights(index, split))
                for start, opening in self._head_weights(index, split):
                    for end, closing in tails:
                        yield Edge(start, end, opening + closing + self._paper_weight_of(start, index, end))
            skip = tuning.SKIP_ANCHOR if piece.anchor else tuning.SKIP
            yield Edge(index, index + 1, tuning.SKIP_DIVIDER if index in self._pattern.dividers else skip, False)

    def _head_weights(self, core: int, split: GapSplit) -> Iterator[tuple[int, float]]:
        """Yields each cut point at which the record around a piece could begin, with the weight of that part."""
        weight = tuning.MISSING * split.head.total() + (0 if self._pieces[core].anchor else tuning.MISSING)
        yield core, weight
        wanted = dict(split.head)
        for index in range(core - 1, max(core - tuning.LONGEST_HEAD, 0) - 1, -1):
            if self._pieces[index].anchor or self._pieces[index + 1].gap == NEW_CONTAINER:
                return
            step = self._piece_weight(index, wanted, {}) + self._boundary_weight(index + 1, split) + tuning.LATE_ANCHOR
            weight += step
            if self._could_win(core, step):
                yield index, weight

    def _tail_weights(self, core: int, split: GapSplit) -> Iterator[tuple[int, float]]:
        """Yields each cut point at which the record around a piece could end, with the weight of that part."""
        weight = tuning.MISSING * split.tail.total()
        yield core + 1, weight
        wanted, allowed = dict(split.tail), dict(split.optional)
        for index in range(core + 1, min(core + 1 + tuning.LONGEST_TAIL, len(self._pieces))):
            if self._pieces[index].anchor or self._pieces[index].gap == NEW_CONTAINER:
                return
            step = self._piece_weight(index, wanted, allowed) + self._boundary_weight(index, split)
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
        """Says whether an edge is worth trying. If its last piece costs more than a skip, it needs a detail page."""
        return step <= tuning.SKIP or core in self._detail_urls

    def _boundary_weight(self, index: int, split: GapSplit) -> float:
        """Weighs the gap before a piece within a record. It costs only if it is stronger than records usually hold."""
        return tuning.BOUNDARY * (self._pieces[index].gap > split.strongest_gap)

    def _paper_weight(self, start: int, core: int, end: int) -> float:
        """Weighs a record by how well it matches its detail page, or returns 0 if that page was not read."""
        if not (url := self._detail_urls.get(core)):
            return 0
        first, last = self._offsets[start], self._offsets[end]
        weight = self._evidence.weight(first, last, url)
        low, high = self._reach(core, url)
        cut = self._evidence.has_unique(low, first, url) or self._evidence.has_unique(last, high, url)
        return tuning.CONTIGUITY * min(1 if weight is None else weight, 1) + tuning.BLOCK_CUT * cut

    def _reach(self, core: int, url: str) -> tuple[int, int]:
        """Returns the range of features that a record could hold, which ends at the neighbouring anchors.

        If the detail page mentions a neighbour, it is no evidence on that side, and the range ends at the own anchor.
        """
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
