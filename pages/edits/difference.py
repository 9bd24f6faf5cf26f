"""Which words and values differ between two texts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import distance

from pages.edits.tuning import MOST_TERMS
from pages.page import Span
from pages.terms import Term


class Hunk(NamedTuple):
    """A difference, as positions in two lists of terms."""

    old: range
    new: range


def hunks(old: Sequence[Term], new: Sequence[Term]) -> list[Hunk]:
    """In order. Case, width, spacing, punctuation and the spelling of a value make none."""
    found = []
    i = j = 0
    for next_i, next_j in (*_kept(old, new), (len(old), len(new))):
        if i < next_i or j < next_j:
            found.append(Hunk(range(i, next_i), range(j, next_j)))
        i, j = next_i + 1, next_j + 1
    return found


def span_of(terms: Sequence[Term], part: range) -> Span:
    """An empty part lies at the end of the term before it."""
    if part:
        return terms[part[0]].start, terms[part[-1]].end
    at = terms[part.start - 1].end if part.start else 0
    return at, at


def _kept(old: Sequence[Term], new: Sequence[Term]) -> Iterator[tuple[int, int]]:
    for i, j, size in _blocks(old, new):
        yield from ((i + step, j + step) for step in range(size) if old[i + step].same(new[j + step]))


def _blocks(old: Sequence[Term], new: Sequence[Term]) -> list[tuple[int, int, int]]:
    """Stretches that correspond: where each starts in both, and its length."""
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
    """Then each value answers to the one in its place, even where that now has what its neighbour had."""
    shapes = [[term.value.kind if term.value else term.key for term in terms] for terms in (old, new)]
    return shapes[0] == shapes[1] and not all(term.value for term in old)
