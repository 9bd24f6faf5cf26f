"""Runs the discovery phase, which finds the elements of a page that include a passage or list of another."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import accumulate, pairwise, starmap
from operator import or_
from typing import NamedTuple

import numpy as np

from discovery.proposal import FEWEST_PART_WORDS, LARGEST_WHOLE
from discovery.search import WHOLES_AT_ONCE, Numbers, WordSets, inclusions, ranges
from discovery.sketch import EXCERPT, Form, Sketch

LIST_SUBSTANCE = 0.9  # the share of a list's topic words that its whole has, as it must have every item

# The keys of a part, and of the tightest element of a page that includes it.
INCLUDED = np.dtype([("part", "<i8"), ("whole", "<i8")])

Partners = Mapping[int, Sequence[int] | None]  # the pages that each page is compared with; None is all pages


class InclusionSearch(NamedTuple):
    """A batch of pages to search. The sketches are packed, since it may be sent to another process."""

    partners: Partners
    sketches: Mapping[int, bytes]  # the sketches of the pages and their partners
    ratio: float
    known: Mapping[int, Numbers]  # the last result, for pages whose partners are the same as then
    formers: Mapping[int, bytes]  # the sketches that were replaced since then


def find_included(search: InclusionSearch) -> dict[int, Numbers]:
    """Finds, for each page, the parts of its partners that it includes and does not have word for word.

    Where its last result is known, only the parts that the edits touch are searched.
    """
    sketches = {page: Sketch.unpack(packed) for page, packed in search.sketches.items()}
    edits = [side for page, was in search.formers.items() for side in _difference(Sketch.unpack(was), sketches[page])]
    changes = {-1 - number: sketch for number, sketch in enumerate(edits)}  # as pages of their own
    elements = _Elements(sketches | changes, {*search.partners, *changes}, search.ratio)
    is_part = elements.parts_on(sketches)
    is_touched = elements.on(changes)
    is_touched[elements.pairs(is_part, is_touched)[0]] = True
    afresh = {page: others for page, others in search.partners.items() if page not in search.known}
    results = dict(elements.included(afresh, is_part))
    for page, found in elements.included({page: search.partners[page] for page in search.known}, is_part & is_touched):
        former = search.known[page]
        kept = former[~np.isin(former["part"], elements.keys[is_touched])]
        results[page] = np.sort(np.concatenate((kept, found)))
    return results


def _difference(former: Sketch, present: Sketch) -> list[Sketch]:
    """Returns two sketches: of the elements that an edit removed, and of those that it added."""
    return [
        Sketch(one.excerpts[~np.isin(_identities(one.excerpts), _identities(other.excerpts))], one.words)
        for one, other in ((former, present), (present, former))
    ]


def _identities(excerpts: Numbers) -> Numbers:
    """Returns a number for each excerpt that also reflects its form, since a block may have become a paragraph."""
    identities: Numbers = excerpts["key"] ^ excerpts["form"] << 4 ^ excerpts["word_count"].astype(np.int64) << 8
    return identities


class _Elements:
    """The distinct elements of some pages, so that one which many pages carry is searched once.

    A choice among them is an array with a truth value for each.
    """

    def __init__(self, sketches: Mapping[int, Sketch], searched: set[int], ratio: float) -> None:
        """Gathers the elements of the sketches. A block is never a part, so only `searched` pages give theirs."""
        self.ratio = ratio
        own = [_searchable(sketch.excerpts, with_blocks=page in searched) for page, sketch in sketches.items()]
        counts, lengths = list(map(len, own)), np.array([len(sketch.words) for sketch in sketches.values()])
        excerpts = np.frombuffer(b"".join(each.view(np.uint8).data for each in own), EXCERPT)
        self.keys, first, positions = np.unique(excerpts["key"], return_index=True, return_inverse=True)
        starts = (np.repeat(np.cumsum(lengths) - lengths, counts) + excerpts["first_word"])[first]
        words = np.concatenate([sketch.words for sketch in sketches.values()])
        self.sets = WordSets.from_ranges(words, starts, starts + excerpts["word_count"][first])
        self.topics = self.sets.only(self.sets.words & 1 == 1)
        self.values = excerpts["value_bits"][first]
        np.minimum.at(self.values, positions, excerpts["value_bits"])  # where copies differ, their order must not count
        self.is_list = excerpts["form"][first] == Form.LIST
        can_be_part = (excerpts["form"] != Form.BLOCK) & (self.sets.sizes[positions] >= FEWEST_PART_WORDS)
        spans = dict(zip(sketches, starmap(slice, pairwise(accumulate(counts, initial=0))), strict=True))
        self._on_page = {page: positions[span] for page, span in spans.items()}
        self._parts_on_page = {page: positions[span][can_be_part[span]] for page, span in spans.items()}

    def on(self, pages: Iterable[int]) -> Numbers:
        return self._choice([self._on_page[page] for page in pages])

    def parts_on(self, pages: Iterable[int] | None) -> Numbers:
        """Chooses the elements of some pages that can be parts. With None, it chooses every element."""
        if pages is None:
            return np.ones(len(self.keys), np.bool_)
        return self._choice([self._parts_on_page[page] for page in pages])

    def included(self, partners: Partners, is_part: Numbers) -> Iterator[tuple[int, Numbers]]:
        """Yields each page with its tightest whole for each of the chosen parts that its partners have."""
        for group in self._groups(partners):
            is_wanted = reduce(or_, (self.parts_on(partners[page]) for page in group))
            pairs = self.pairs(is_part & is_wanted, self.on(group))
            yield from ((page, self._tightest(pairs, page, partners[page])) for page in group)

    def pairs(self, is_part: Numbers, is_whole: Numbers) -> tuple[Numbers, Numbers]:
        """Returns the positions of the parts and wholes that could be proposed, in order of wholes."""
        parts, wholes = np.flatnonzero(is_part), np.flatnonzero(is_whole)
        found = [np.empty((2, 0), np.int64)]
        # The ratio must be met with and without function words. Without them there are fewer words to count.
        for part, whole in inclusions(self.topics.take(parts), self.topics.take(wholes), self.ratio):
            part, whole = parts[part], wholes[whole]
            is_tight = self.sets.sizes[whole] <= LARGEST_WHOLE * self.sets.sizes[part]
            has_values = self.values[part] & ~self.values[whole] == 0
            part, whole = pairs = np.stack((part, whole))[:, is_tight & has_values & (part != whole)]
            found.append(pairs[:, self._has_words(part, whole)])
        part, whole = np.concatenate(found, axis=1)
        order = np.argsort(whole)
        return part[order], whole[order]

    def _has_words(self, part: Numbers, whole: Numbers) -> Numbers:
        """Says for each pair whether it meets the ratio and, if the part is a list, has nearly all its topic words."""
        enough: Numbers = self.sets.share(part, whole) >= self.ratio
        lists = np.flatnonzero(enough & self.is_list[part])
        enough[lists] = self.topics.share(part[lists], whole[lists]) >= LIST_SUBSTANCE
        return enough

    def _groups(self, partners: Partners) -> Iterator[list[int]]:
        """Yields groups of pages that are worth one search, yet so small that most parts are not their own."""
        group: list[int] = []
        size = 0
        for page, others in partners.items():
            group.append(page)
            size += len(self._on_page[page])
            if others is not None and size >= WHOLES_AT_ONCE:
                yield group
                group, size = [], 0
        if group:
            yield group

    def _choice(self, positions: list[Numbers]) -> Numbers:
        chosen = np.zeros(len(self.keys), np.bool_)
        if positions:
            chosen[np.concatenate(positions)] = True
        return chosen

    def _tightest(self, pairs: tuple[Numbers, Numbers], page: int, partners: Sequence[int] | None) -> Numbers:
        own = self._on_page[page]
        starts = np.searchsorted(pairs[1], own)
        chosen = ranges(starts, np.searchsorted(pairs[1], own, side="right") - starts)
        is_wanted = self.parts_on(partners)
        is_wanted[own] = False
        chosen = chosen[is_wanted[pairs[0][chosen]]]
        part, whole = pairs[0][chosen], pairs[1][chosen]
        order = np.lexsort((whole, self.sets.sizes[whole], part))
        first = order[np.diff(part[order], prepend=-1) != 0]
        result = np.empty(len(first), INCLUDED)
        result["part"], result["whole"] = self.keys[part[first]], self.keys[whole[first]]
        return result


def _searchable(excerpts: Numbers, with_blocks: bool) -> Numbers:
    has_words = excerpts["word_count"] > 0
    return excerpts.compress(has_words if with_blocks else has_words & (excerpts["form"] != Form.BLOCK))
