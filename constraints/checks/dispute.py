"""Says whether a constraint holds between its places and, if it does not, where they differ."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, groupby, islice, zip_longest

from constraints.checks.content import Contrast, PlaceContent, folded_line, may_agree
from constraints.constraint import Constraint, Rule
from pages.edits.align import hunks, span_of
from pages.former import is_called_former
from pages.page import Page, Span, nearest
from pages.places.spot import locate
from pages.terms import Term
from pages.values import ValueKind
from pages.words import words

SHORT_ITEM = 5  # words; a list item this short is a name or title, and with one word changed it is another item
MOST_CONTRASTS = 100  # differences that an inclusion looks for; with more, the part is rewritten, not corrected
COMMON_WORD = 50  # a word that is in more lines of the whole than this is of no help in finding a line

PART = 0  # the position of an inclusion's part among its places


def unequal(ours: PlaceContent, theirs: PlaceContent) -> list[Contrast]:
    """Lists the differences between two places that must be equal. The list is empty if they agree."""
    if ours.wording == theirs.wording:
        return []
    if ours.kind:
        return _unequal_values(ours, theirs)
    contrasts = list(contrasts_between(ours.terms, theirs.terms))
    reordered = contrasts and not any(contrasts_between(_in_any_order(ours), _in_any_order(theirs)))
    return [] if reordered else contrasts


def contrasts_between(ours: Sequence[Term], theirs: Sequence[Term]) -> Iterator[Contrast]:
    """Yields, in order, the stretches that differ between two lists of terms, neither of which is empty."""
    for hunk in hunks(ours, theirs):
        if not _may_be_one_value([ours[at] for at in hunk.old], [theirs[at] for at in hunk.new]):
            yield Contrast(_stretch(ours, hunk.old), _stretch(theirs, hunk.new))


def _unequal_values(ours: PlaceContent, theirs: PlaceContent) -> list[Contrast]:
    """Lists the values that differ between two places. There are none if one has all the values of the other."""
    only_ours = [term for term in ours.terms if not theirs.has(term)]
    only_theirs = [term for term in theirs.terms if not ours.has(term)]
    if not only_ours or not only_theirs:
        return []
    if len({term.key for term in only_theirs}) == 1:
        only_theirs = only_theirs[:1] * len(only_ours)
    pairs = zip_longest(only_ours, only_theirs)
    return [Contrast(*((term.start, term.end) if term else None for term in pair)) for pair in pairs]


def _may_be_one_value(ours: Sequence[Term], theirs: Sequence[Term]) -> bool:
    """Says whether two stretches are one value each, and those values may agree."""
    values = [term.value for term in (*ours, *theirs) if term.value]
    return len(ours) == len(theirs) == 1 and len(values) == 2 and may_agree(*values)


def _stretch(terms: Sequence[Term], part: range) -> Span:
    return span_of(terms, part) if part.stop else (terms[0].start, terms[0].start)


def _in_any_order(content: PlaceContent) -> list[Term]:
    """Returns a place's terms, with the items of each unordered list sorted."""
    lines = zip(content.spot.lines, content.lines, strict=True)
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


def not_included(part: PlaceContent, whole: PlaceContent, min_ratio: float) -> list[Contrast]:
    """Lists what a whole lacks of a part. It needs `min_ratio` of the part's words, and all its values and items."""
    return [] if part.wording == whole.wording else _Inclusion(part, whole, min_ratio).contrasts()


class _Inclusion:
    """Compares the part of an inclusion constraint with one whole, line by line."""

    def __init__(self, part: PlaceContent, whole: PlaceContent, min_ratio: float) -> None:
        self.part, self.whole, self.min_ratio = part, whole, min_ratio
        self._own_lines = {_keys(terms) for terms in part.lines}

    def contrasts(self) -> list[Contrast]:
        too_few_words = self._ratio() < self.min_ratio
        found: list[Contrast] = []
        start, end = self.part.spot.span
        gap = self.whole.spot.span[0]  # where in the whole a missing line belongs: after the last one that it has
        for line, terms in zip(self.part.spot.lines, self.part.lines, strict=True):
            item = nearest(line.passage.element, "li")
            is_item = item is not None and start <= item.start and item.end <= end
            wanted = (term for term in terms if term.value or too_few_words)
            lacking = list(islice(filterfalse(self._has, wanted), MOST_CONTRASTS))
            if not lacking and is_item and terms and not self._has_item(terms):
                lacking = terms
            if lacking:
                found += self._explain(terms, lacking, gap)
            elif twin := self._lines_by_keys.get(_keys(terms)):
                gap = self.whole.spot.page.passage_at(twin[-1].start).end
            if len(found) >= MOST_CONTRASTS:
                break
        return found

    def _ratio(self) -> float:
        """Returns the share of the part's words that the whole has. A value counts in any spelling."""
        wanted = set(words(self.part.spot.live))
        present = set(words(self.whole.spot.live))
        for term in self.part.terms:
            if term.value and self.whole.has(term):
                present.update(words(term.value.text))
        return len(wanted & present) / len(wanted) if wanted else 1

    def _has(self, term: Term) -> bool:
        """Says whether the whole has a term. A value also counts within a longer one, such as a year in a date.

        One that the whole has only as a former value counts if the part calls it so too.
        """
        if not term.value:
            return self.whole.has(term)
        if self.whole.has_outdated(term.value):
            return is_called_former(self.part.spot.page.live, term.start)
        if self.whole.has(term):
            return True
        written = rf"(?<![0-9a-z])(?<!\d[.,:]){re.escape(folded_line(term.value.text))}(?![.,:]?\d)"
        return bool(re.search(written, self.whole.wording))

    def _has_item(self, terms: list[Term]) -> bool:
        """Says whether the whole has a list item. The item's words must stand together, not in two other items."""
        if _keys(terms) in self._lines_by_keys or f" {' '.join(_keys(terms))} " in self._whole_keys:
            return True
        wanted = {term.key for term in terms}
        needed = len(wanted) * (1 if len(wanted) <= SHORT_ITEM else self.min_ratio)
        values = {term.key for term in terms if term.value and self.whole.has(term)}
        return any(
            shared >= needed and values <= set(_keys(line))
            for line, shared in self._alike(terms)
            if _keys(line) not in self._own_lines
        )

    def _explain(self, terms: list[Term], lacking: list[Term], gap: int) -> Iterator[Contrast]:
        """Pairs a line's lacking terms with what the whole says instead, or with the `gap` where they belong."""
        other = self._counterpart(terms, lacking)
        is_lacking_whole = lacking is terms
        if not other and (is_lacking_whole or not any(self._has(term) for term in terms if term.value)):
            yield Contrast((terms[0].start, terms[-1].end), (gap, gap))
            return
        changes = list(contrasts_between(terms, other)) if other else []
        if is_lacking_whole and changes:
            yield from (change for change in changes if change.ours and change.ours[0] < change.ours[1])
            return
        stated = {term.value.exact for term in terms if term.value}
        spare = [term for term in other if term.value and term.value.exact not in stated]
        for run in _runs(terms, lacking):
            yield Contrast((run[0].start, run[-1].end), _instead(run, changes, spare) or (gap, gap))

    def _counterpart(self, terms: list[Term], lacking: list[Term]) -> list[Term]:
        """Finds the whole's version of a line: one with half of its words, or with a new value of a lacking kind."""
        free = [(line, shared) for line, shared in self._alike(terms) if _keys(line) not in self._own_lines]
        for line, shared in free[:1]:
            if 2 * shared >= min(len(set(_keys(terms))), len(set(_keys(line)))):
                return line
        kinds = {term.value.kind for term in lacking if term.value}
        news = (line for line, new in self._new_kinds if new & kinds)
        related = (line for line, _ in free if self._kinds_new_in(line) & kinds)
        only = list(islice(news, 2))
        return next(related, only[0] if len(only) == 1 else [])

    def _kinds_new_in(self, line: list[Term]) -> set[ValueKind]:
        return {term.value.kind for term in line if term.value and not self.part.has(term)}

    def _alike(self, terms: list[Term]) -> list[tuple[list[Term], int]]:
        """Lists the whole's lines that share a rare term, with the number of terms that they share, most first."""
        wanted = set(_keys(terms))
        rarest = sorted(filter(None, map(self._line_numbers.get, sorted(wanted))), key=len)
        numbers = {number for lines in rarest if len(lines) <= COMMON_WORD for number in lines}
        if rarest and not numbers:
            numbers = set(rarest[0][:COMMON_WORD])
        lines = (self.whole.lines[number] for number in sorted(numbers))
        return sorted(((line, len(wanted.intersection(_keys(line)))) for line in lines), key=lambda pair: -pair[1])

    @cached_property
    def _new_kinds(self) -> list[tuple[list[Term], set[ValueKind]]]:
        return [(line, kinds) for line in self.whole.lines if (kinds := self._kinds_new_in(line))]

    @cached_property
    def _line_numbers(self) -> dict[str, list[int]]:
        numbers = defaultdict(list)
        for number, line in enumerate(self.whole.lines):
            for key in set(_keys(line)):
                numbers[key].append(number)
        return numbers

    @cached_property
    def _lines_by_keys(self) -> dict[tuple[str, ...], list[Term]]:
        return {_keys(line): line for line in self.whole.lines}

    @cached_property
    def _whole_keys(self) -> str:
        """The whole's text as keys, without the lines that are also lines of the part."""
        lines = (("\n",) if _keys(line) in self._own_lines else _keys(line) for line in self.whole.lines)
        return f" {' '.join(key for line in lines for key in line)} "


def _keys(terms: list[Term]) -> tuple[str, ...]:
    return tuple(term.key for term in terms)


def _runs(terms: list[Term], lacking: list[Term]) -> Iterator[list[Term]]:
    """Groups the lacking terms into runs. Words that follow each other are one run, and each value is its own."""
    starts = {term.start for term in lacking}
    for (lacks, _), run in groupby(terms, lambda term: (term.start in starts, term.value and term.start + 1)):
        if lacks:
            yield list(run)


def _instead(run: list[Term], changes: list[Contrast], spare: list[Term]) -> Span | None:
    """Returns the span that the whole's line has in place of a run. A value that is chosen is removed from `spare`."""
    first = run[0]
    there = next((theirs for ours, theirs in changes if ours and ours[0] <= first.start < ours[1]), None)
    if not first.value:
        return there
    choices = [term for term in spare if term.value and term.value.kind is first.value.kind]
    if not choices:
        return there
    chosen = next((term for term in choices if there and there[0] <= term.start < there[1]), choices[0])
    spare.remove(chosen)
    return chosen.start, chosen.end


@dataclass(frozen=True)
class Dispute:
    """The disagreement among a constraint's places, each of which is known by its position in the constraint."""

    constraint: Constraint
    contents: Mapping[int, PlaceContent]  # what each place says, for those that could be read
    sides: list[list[int]]  # groups of places that agree; the first is right where nothing else decides

    def contrasts(self, ours: int, theirs: int) -> list[Contrast]:
        """Lists the differences between two of the places."""
        one, other = self.contents[ours], self.contents[theirs]
        if self.constraint.kind is Rule.EQUAL:
            return unequal(one, other)
        if ours == PART:
            return not_included(one, other, self.constraint.min_ratio)
        return [contrast.swapped() for contrast in self.contrasts(theirs, ours)] if theirs == PART else []

    @cached_property
    def points(self) -> frozenset[str]:
        """The keys of the terms in which the sides differ."""
        if self.constraint.kind is Rule.INCLUSION:
            pairs = [(PART, whole) for whole in self.sides[0]]
        else:
            pairs = [(self.sides[0][0], side[0]) for side in self.sides[1:]]
        keys: set[str] = set()
        for ours, theirs in pairs:
            contrasts = self.contrasts(ours, theirs)
            keys |= self.contents[ours].keys_in(contrast.ours for contrast in contrasts)
            keys |= self.contents[theirs].keys_in(contrast.theirs for contrast in contrasts)
        return frozenset(keys)


def dispute_of(constraint: Constraint, contents: Mapping[int, PlaceContent]) -> Dispute | None:
    """Returns the dispute among the places that could be read, or None if they agree. Each must have terms."""
    sides = _inclusion_sides(constraint, contents) if constraint.kind is Rule.INCLUSION else _equal_sides(contents)
    return Dispute(constraint, contents, sides) if len(sides) > 1 else None


def failing(constraint: Constraint, pages: Mapping[str, Page]) -> set[int]:
    """Returns the positions of the places that are missing, say nothing, or disagree with the first readable one."""
    contents = {}
    for position, place in enumerate(constraint.places):
        spot = locate(place, pages[place.url], constraint.value_kind) if place.url in pages else None
        if spot and (content := PlaceContent(spot, constraint.value_kind)).terms:
            contents[position] = content
    dispute = dispute_of(constraint, contents)
    agreeing = next(side for side in dispute.sides if min(contents) in side) if dispute else contents
    return set(range(len(constraint.places))).difference(agreeing)


def _inclusion_sides(constraint: Constraint, contents: Mapping[int, PlaceContent]) -> list[list[int]]:
    if PART not in contents:
        return []
    wholes = [position for position in contents if position != PART]
    lacking = [whole for whole in wholes if not_included(contents[PART], contents[whole], constraint.min_ratio)]
    return [lacking, sorted(set(contents).difference(lacking))] if lacking else []


def _equal_sides(contents: Mapping[int, PlaceContent]) -> list[list[int]]:
    """Groups the places that all agree with each other.

    Agreement is not transitive: "1 May" agrees with both "1 May 2026" and "1 May 2027".
    """
    alike: dict[str, list[int]] = {}
    for position, content in contents.items():
        alike.setdefault(content.wording, []).append(position)
    sides: list[list[list[int]]] = []
    for group in alike.values():
        says = contents[group[0]]
        side = next((side for side in sides if not any(unequal(says, contents[other[0]]) for other in side)), None)
        if side is None:
            sides.append(side := [])
        side.append(group)
    return [sorted(position for group in side for position in group) for side in sides]
