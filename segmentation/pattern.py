"""Learns the markup that the records of a list repeat, from the pieces between its anchors."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from statistics import median, mode, multimode

from pages.page import HEADINGS
from pages.spans import links_within
from segmentation import tuning
from segmentation.anchors import Anchor
from segmentation.markup import ITEMS, folder_of, page_of, same_host, spans_lines, target_of
from segmentation.pieces import NEW_CONTAINER, NEW_LINE, Piece
from segmentation.vocabulary import NAVIGATION_TEXT, PRICE_LABEL


@dataclass(frozen=True)
class Phase:
    """One way to share out the pieces between two anchors: the tail of one record, then the head of the next."""

    head: Counter[str]
    tail: Counter[str]
    optional: Counter[str]  # what some records have after their tail
    strongest_gap: int  # the strongest gap within a record


class RecordPattern:
    """What the records of a list have in common, and which pieces divide them or could be one."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        self.anchored = [index for index, piece in enumerate(pieces) if piece.anchor]
        self._sample = [pieces[index] for index in self.anchored[:: len(self.anchored) // tuning.SAMPLE + 1]]
        self._between = self._runs_between()
        self._usual = self._usual_gap()
        self.dividers = {index for index, piece in enumerate(pieces) if self._divides(index, piece)}
        # Beyond a heading before the first anchor or after the last, something else begins.
        first = max((index + 1 for index in self.dividers if index < self.anchored[0]), default=0)
        last = min((index for index in self.dividers if index > self.anchored[-1]), default=len(pieces))
        self.cores = {index for index in range(first, last) if self._is_core(index)}

    @cached_property
    def phases(self) -> list[Phase]:
        kinds = [piece.kind for piece in self._usual]
        longest_head = 0 if self._sample[0].tag == "dt" else min(len(kinds), tuning.LONGEST_HEAD)
        phases = []
        for cut in range(len(kinds), len(kinds) - longest_head - 1, -1):
            tail, head = Counter(kinds[:cut]), Counter(kinds[cut:])
            phases.append(Phase(head, tail, self._most - tail, self._strongest_gap(cut)))
        return phases

    @cached_property
    def _most(self) -> Counter[str]:
        """The most pieces of each kind that follow an anchor, where records are not single elements."""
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

    def _usual_gap(self) -> list[Piece]:
        """Returns an example of the commonest sequence between anchors, without headings that only some have."""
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
    def _opening(self) -> str | None:
        """The kind of the piece before the first record, if it is not part of one and so serves as a heading."""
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
        return header_row or piece.kind == self._opening or not self._may_belong(piece)

    def _is_foreign(self, piece: Piece) -> bool:
        """Says whether an anchor's piece is a header row, a sidebar or an advertisement in a record's markup."""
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
        return any(anchor and target_of(link) and folder_of(link.url) == folder_of(anchor.target) for link in links)


def _is_indented(piece: Piece) -> bool:
    row = piece.element
    return row is not None and row.tag == "tr" and not any(cell.text for cell in row.children[:1])
