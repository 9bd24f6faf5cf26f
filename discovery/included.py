"""The discovery phase: which elements of a page include a passage or list of another."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from discovery.mentions import Form
from discovery.search import Numbers, WordSets, inclusions, ranges
from discovery.sketch import Sketch
from discovery.tuning import FEWEST_PART_WORDS, LARGEST_WHOLE, LIST_SUBSTANCE

# The keys of a part, and of the tightest element of a page that includes it. It is part of the database format.
INCLUDED = np.dtype([("part", "<i8"), ("whole", "<i8")])


class Elements:
    """The distinct elements of some pages, so that one which many pages carry is searched once."""

    def __init__(self, sketches: Mapping[int, Sketch]) -> None:
        searched = [sketch.mentions[sketch.mentions["word_count"] > 0] for sketch in sketches.values()]
        counts = [len(mentions) for mentions in searched]
        lengths = np.array([len(sketch.words) for sketch in sketches.values()])

        def column(name: str) -> Numbers:
            return np.concatenate([mentions[name] for mentions in searched])

        def by_page(numbers: Numbers) -> dict[int, Numbers]:
            return dict(zip(sketches, np.split(numbers, np.cumsum(counts)[:-1]), strict=True))

        self.keys, first, positions = np.unique(column("key"), return_index=True, return_inverse=True)
        starts = np.repeat(np.cumsum(lengths) - lengths, counts) + column("first_word")
        words = np.concatenate([sketch.words for sketch in sketches.values()])
        self.sets = WordSets.from_ranges(words, starts[first], starts[first] + column("word_count")[first])
        self.values = column("value_bits")[first]
        self.is_list = column("form")[first] == Form.LIST
        self.topics = self.sets.only(self.sets.words & 1 == 1)
        self.on_page = by_page(positions)
        can_be_part = by_page((column("form") != Form.BLOCK) & (self.sets.sizes[positions] >= FEWEST_PART_WORDS))
        self.parts_on_page = {page: own[can_be_part[page]] for page, own in self.on_page.items()}

    def has(self, parts: Iterable[Numbers]) -> Numbers:
        """A truth value for each element: whether it is among those."""
        chosen = np.zeros(len(self.keys), np.bool_)
        for positions in parts:
            chosen[positions] = True
        return chosen

    def search(self, parts: Numbers, wholes: Numbers, ratio: float) -> tuple[Numbers, Numbers]:
        """The pairs that could be proposed, in order of wholes."""
        found = [np.empty((2, 0), np.int64)]
        for part, whole in inclusions(self.sets.take(parts), self.sets.take(wholes), ratio):
            part, whole = parts[part], wholes[whole]
            is_tight = self.sets.sizes[whole] <= LARGEST_WHOLE * self.sets.sizes[part]
            has_values = self.values[part] & ~self.values[whole] == 0
            part, whole = pairs = np.stack((part, whole))[:, is_tight & has_values & (part != whole)]
            share = self.topics.shared(part, whole) / np.maximum(self.topics.sizes[part], 1)
            found.append(pairs[:, share >= np.where(self.is_list[part], LIST_SUBSTANCE, ratio)])
        part, whole = np.concatenate(found, axis=1)
        order = np.argsort(whole)
        return part[order], whole[order]


def find_included(
    sketches: Mapping[int, Sketch],
    partners: Mapping[int, Sequence[int] | None],
    ratio: float,
    known: Mapping[int, Numbers],
    edited: Sequence[Sketch] = (),
) -> dict[int, Numbers]:
    """For each page of `partners`, the parts of its partners that it includes and does not have word for word.

    None for its partners means all pages.
    `known` has the last result for pages whose partners are the same as then. For those, only the parts that an
    element of `edited` includes are searched: it holds the elements that any of the pages gained or lost since.
    """
    changes = {-1 - number: sketch for number, sketch in enumerate(edited)}
    elements = Elements({**sketches, **changes})
    parts = np.flatnonzero(elements.has(elements.parts_on_page[page] for page in sketches))
    changed = np.flatnonzero(elements.has(elements.on_page[page] for page in changes))
    touched = elements.has((changed, elements.search(parts, changed, ratio)[0]))
    results: dict[int, Numbers] = {}
    for pages, wanted in (([p for p in partners if p not in known], parts), (list(known), parts[touched[parts]])):
        wholes = np.flatnonzero(elements.has(elements.on_page[page] for page in pages))
        pairs = elements.search(wanted, wholes, ratio)
        results |= {page: _tightest(elements, pairs, page, partners[page]) for page in pages}
    for page, former in known.items():
        kept = former[~np.isin(former["part"], elements.keys[touched])]
        results[page] = np.sort(np.concatenate((kept, results[page])))
    return results


def difference(former: Sketch, present: Sketch) -> list[Sketch]:
    """The elements that an edit removed, and those that it added."""
    return [
        Sketch(one.mentions[~np.isin(_identities(one.mentions), _identities(other.mentions))], one.words)
        for one, other in ((former, present), (present, former))
    ]


def _identities(mentions: Numbers) -> Numbers:
    """The same words are another element to the search if, say, a block became a paragraph."""
    identities: Numbers = mentions["key"] ^ mentions["form"] << 4 ^ mentions["word_count"].astype(np.int64) << 8
    return identities


def _tightest(elements: Elements, pairs: tuple[Numbers, Numbers], page: int, partners: Sequence[int] | None) -> Numbers:
    own = elements.on_page[page]
    starts = np.searchsorted(pairs[1], own)
    chosen = ranges(starts, np.searchsorted(pairs[1], own, side="right") - starts)
    if len(chosen):
        wanted = elements.has(elements.parts_on_page[partner] for partner in partners or ())
        wanted |= partners is None
        wanted[own] = False
        chosen = chosen[wanted[pairs[0][chosen]]]
    part, whole = pairs[0][chosen], pairs[1][chosen]
    order = np.lexsort((whole, elements.sets.sizes[whole], part))
    first = order[np.diff(part[order], prepend=-1) != 0]
    result = np.empty(len(first), INCLUDED)
    result["part"], result["whole"] = elements.keys[part[first]], elements.keys[whole[first]]
    return result
