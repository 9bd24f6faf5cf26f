"""Where two statements that should be equal differ."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from constraints.checks.statement import Contrast, PlaceTerms, may_agree
from pages.edits.difference import hunks, span_of
from pages.page import Span
from pages.spans import nearest
from pages.terms import Term


def unequal(ours: PlaceTerms, theirs: PlaceTerms) -> list[Contrast]:
    """Nothing if they agree."""
    if ours.wording == theirs.wording:
        return []
    if ours.kind:
        return _unequal_values(ours, theirs)
    contrasts = list(align(ours.terms, theirs.terms))
    reordered = contrasts and not any(align(_in_any_order(ours), _in_any_order(theirs)))
    return [] if reordered else contrasts


def align(ours: Sequence[Term], theirs: Sequence[Term]) -> Iterator[Contrast]:
    """The stretches that differ, in order. Neither side is empty."""
    for hunk in hunks(ours, theirs):
        if not _in_doubt([ours[at] for at in hunk.old], [theirs[at] for at in hunk.new]):
            yield Contrast(_stretch(ours, hunk.old), _stretch(theirs, hunk.new))


def _unequal_values(ours: PlaceTerms, theirs: PlaceTerms) -> list[Contrast]:
    """They agree if one has all the values of the other, since a place may state further ones."""
    only_ours = [term for term in ours.terms if not theirs.has(term)]
    only_theirs = [term for term in theirs.terms if not ours.has(term)]
    if not only_ours or not only_theirs:
        return []
    if len({term.key for term in only_theirs}) == 1:
        only_theirs = only_theirs[:1] * len(only_ours)
    pairs = zip_longest(only_ours, only_theirs)
    return [Contrast(*((term.start, term.end) if term else None for term in pair)) for pair in pairs]


def _in_doubt(ours: Sequence[Term], theirs: Sequence[Term]) -> bool:
    """Whether they differ only in one value, and that not surely."""
    values = [term.value for term in (*ours, *theirs) if term.value]
    return len(ours) == len(theirs) == 1 and len(values) == 2 and may_agree(*values)


def _stretch(terms: Sequence[Term], part: range) -> Span:
    return span_of(terms, part) if part.stop else (terms[0].start, terms[0].start)


def _in_any_order(statement: PlaceTerms) -> list[Term]:
    """Its terms, with the items of each unordered list sorted."""
    lines = zip(statement.spot.lines, statement.lines, strict=True)
    items = [
        (item and item.parent, [term for _, terms in group for term in terms])
        for item, group in groupby(lines, lambda line: nearest(line[0].passage.element, "li"))
    ]
    ordered: list[Term] = []
    for parent, group in groupby(items, lambda item: item[0]):
        runs = [terms for _, terms in group]
        if parent and parent.tag == "ul":
            runs.sort(key=lambda terms: [term.key for term in terms])
        ordered += (term for terms in runs for term in terms)
    return ordered
