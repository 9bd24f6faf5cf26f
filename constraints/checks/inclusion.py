"""What a part says that its whole does not."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse, groupby, islice

from constraints.checks.equal import align
from constraints.checks.statement import Contrast, PlaceTerms, squeeze
from constraints.checks.tuning import COMMON_WORD, MOST_CONTRASTS, SHORT_ITEM
from pages.former import is_called_former
from pages.page import Span
from pages.spans import nearest
from pages.terms import Term
from pages.values import ValueKind
from pages.words import words


def not_included(part: PlaceTerms, whole: PlaceTerms, min_ratio: float) -> list[Contrast]:
    """Nothing if the whole has enough of the part's words, and each of its values and list items."""
    return [] if part.wording == whole.wording else _Inclusion(part, whole, min_ratio).contrasts()


class _Inclusion:
    def __init__(self, part: PlaceTerms, whole: PlaceTerms, min_ratio: float) -> None:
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
        """The share of the part's words that the whole has. A value in another spelling has all of its words."""
        wanted = set(words(self.part.spot.live))
        present = set(words(self.whole.spot.live))
        for term in self.part.terms:
            if term.value and self.whole.has(term):
                present.update(words(term.value.text))
        return len(wanted & present) / len(wanted) if wanted else 1

    def _has(self, term: Term) -> bool:
        """A value also counts where the whole writes it within a longer one, such as a year in a date.

        One that the whole has only as a former value counts if the part calls it so too.
        """
        if not term.value:
            return self.whole.has(term)
        if self.whole.has_outdated(term.value):
            return is_called_former(self.part.spot.page.live, term.start)
        if self.whole.has(term):
            return True
        written = rf"(?<![0-9a-z])(?<!\d[.,:]){re.escape(squeeze(term.value.text))}(?![.,:]?\d)"
        return bool(re.search(written, self.whole.wording))

    def _has_item(self, terms: list[Term]) -> bool:
        """Its words must stand together. Words from two other items do not make it."""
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
        """Pairs what is lacking with what the whole says in its place, where a line of it says the like."""
        other = self._counterpart(terms, lacking)
        is_lacking_whole = lacking is terms
        if not other and (is_lacking_whole or not any(self._has(term) for term in terms if term.value)):
            yield Contrast((terms[0].start, terms[-1].end), (gap, gap))
            return
        changes = list(align(terms, other)) if other else []
        if is_lacking_whole and changes:
            yield from (change for change in changes if change.ours and change.ours[0] < change.ours[1])
            return
        stated = {term.value.exact for term in terms if term.value}
        spare = [term for term in other if term.value and term.value.exact not in stated]
        for run in _runs(terms, lacking):
            yield Contrast((run[0].start, run[-1].end), _instead(run, changes, spare) or (gap, gap))

    def _counterpart(self, terms: list[Term], lacking: list[Term]) -> list[Term]:
        """The whole's line that shares half of the words or, failing that, alone has a new value of a lacking kind."""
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
        """The whole's lines that share a rare term, with the number of terms that they share, most first."""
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
        """Its text as keys, without the lines that are other lines of the part."""
        lines = (("\n",) if _keys(line) in self._own_lines else _keys(line) for line in self.whole.lines)
        return f" {' '.join(key for line in lines for key in line)} "


def _keys(terms: list[Term]) -> tuple[str, ...]:
    return tuple(term.key for term in terms)


def _runs(terms: list[Term], lacking: list[Term]) -> Iterator[list[Term]]:
    """Words that follow each other are one run, and each value is its own."""
    starts = {term.start for term in lacking}
    for (lacks, _), run in groupby(terms, lambda term: (term.start in starts, term.value and term.start + 1)):
        if lacks:
            yield list(run)


def _instead(run: list[Term], changes: list[Contrast], spare: list[Term]) -> Span | None:
    """What the other line has at that point. A value takes one of its kind out of `spare`."""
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
