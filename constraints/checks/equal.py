"""Where two statements that should be equal differ."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from rapidfuzz.distance import Levenshtein

from constraints.checks.statement import Difference, Statement, Term, holder
from pages.elements import Span


def unequal(ours: Statement, theirs: Statement) -> list[Difference]:
    """Nothing if they agree."""
    if ours.wording == theirs.wording:
        return []
    if ours.kind:
        return _unequal_values(ours, theirs)
    differences = list(align(ours.terms, theirs.terms))
    reordered = differences and not any(align(_in_any_order(ours), _in_any_order(theirs)))
    return [] if reordered else differences


def align(ours: Sequence[Term], theirs: Sequence[Term]) -> Iterator[Difference]:
    """The stretches that differ, in order. Neither side is empty."""
    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(term.key, len(numbers)) for term in side] for side in (ours, theirs))
    at = other = 0
    for block in Levenshtein.opcodes(left, right).as_matching_blocks():
        if (at, other) != (block.a, block.b) and not _in_doubt(ours[at : block.a], theirs[other : block.b]):
            yield Difference(_stretch(ours, at, block.a), _stretch(theirs, other, block.b))
        at, other = block.a + block.size, block.b + block.size
        for one, two in zip(ours[block.a : at], theirs[block.b : other], strict=True):
            if not one.same(two) and not _in_doubt([one], [two]):
                yield Difference((one.start, one.end), (two.start, two.end))


def _unequal_values(ours: Statement, theirs: Statement) -> list[Difference]:
    """They agree if one has all the values of the other, since a place may state further ones."""
    only_ours = [term for term in ours.terms if not theirs.has(term)]
    only_theirs = [term for term in theirs.terms if not ours.has(term)]
    if not only_ours or not only_theirs:
        return []
    if len({term.key for term in only_theirs}) == 1:
        only_theirs = only_theirs[:1] * len(only_ours)
    pairs = zip_longest(only_ours, only_theirs)
    return [Difference(*((term.start, term.end) if term else None for term in pair)) for pair in pairs]


def _in_doubt(ours: Sequence[Term], theirs: Sequence[Term]) -> bool:
    """Whether they differ only in one value that can be read in several ways."""
    values = [term.value for term in (*ours, *theirs) if term.value]
    return len(ours) == len(theirs) == 1 and len(values) == 2 and any(value.ambiguous for value in values)


def _stretch(terms: Sequence[Term], first: int, after: int) -> Span:
    if first < after:
        return terms[first].start, terms[after - 1].end
    position = terms[first - 1].end if first else terms[0].start
    return position, position


def _in_any_order(statement: Statement) -> list[Term]:
    """Its terms, with the items of each unordered list sorted."""
    lines = zip(statement.spot.lines, statement.lines, strict=True)
    items = [
        (item and item.parent, [term for _, terms in group for term in terms])
        for item, group in groupby(lines, lambda line: holder(line[0].passage, "li"))
    ]
    ordered: list[Term] = []
    for parent, group in groupby(items, lambda item: item[0]):
        runs = [terms for _, terms in group]
        if parent and parent.tag == "ul":
            runs.sort(key=lambda terms: [term.key for term in terms])
        ordered += (term for terms in runs for term in terms)
    return ordered
