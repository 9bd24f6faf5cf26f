"""Weighs statements against their rivals, and words each contradiction with the side that is likelier stale."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, islice, permutations
from typing import NamedTuple

from constraints.findings import Finding, Quote, joined
from constraints.kinds import Kind, PlaceState
from constraints.matcher.match import STALE, SUSPECT, Match, match, match_if_edited, passes_screen
from constraints.matcher.pair import Corpus, Pair, share
from constraints.matcher.table import Question
from constraints.matcher.wording import described, named, reason_for_all
from discovery.audit.rivals import Rivals, in_page_order
from pages.context import Region
from pages.keys import value_keys
from pages.message import Message, say, say_count
from pages.statements import CONTACTS, Force, Statement
from pages.targets import target_at
from pages.values import Value, ValueKind

KEY_PREFIX = "suspect:"  # of their findings; weak drifts are suspects too, under other keys
MOST_PLACES = 200  # that are quoted on one side of a finding; more come from a template, and are mended there
MOST_COUNTED = 5000  # pages with one statement of a menu or footer
MOST_RESTATED = 60  # statements of a value; one that is more common is not searched for further places of its fact
# What a wrong value costs a visitor, by which the most harmful come first.
HARM = {ValueKind.MONEY: 1.0, ValueKind.DATE: 1.0, ValueKind.TIME: 0.9, ValueKind.WEEKDAY: 0.9} | dict.fromkeys(
    CONTACTS, 1.0
)
USUAL_HARM = 0.8

Stored = tuple[int, Statement]  # a statement after its id in the index


class PageStanding(NamedTuple):
    """What speaks for a page being right."""

    authority: bool
    modified: datetime | None


@dataclass
class Contradiction:
    """Two values of one fact, each with the statements that give it."""

    best: Match
    sides: dict[str, dict[object, Statement]] = field(default_factory=lambda: defaultdict(dict))  # by value
    remarks: dict[Statement, Message] = field(default_factory=dict)  # on the places that a language model decided


class Contradictions:
    """Gathers the contradictions of the statements that it is shown."""

    def __init__(
        self,
        corpus: Corpus,
        is_exempt: Callable[[str], bool],
        review: Callable[[Statement, Statement, Match], Match | None] = lambda _one, _other, found: found,
    ) -> None:
        self.found: dict[str, Contradiction] = {}
        self._corpus, self._is_exempt, self._review = corpus, is_exempt, review
        self.rivals = Rivals(corpus)
        self._weighed: dict[tuple[int, int], Match | None] = {}
        self._placed: set[tuple[str, int]] = set()

    def examine(self, number: int, statement: Statement, rival_ids: Iterable[int]) -> None:
        """Adds the contradictions between a statement, whose id is `number`, and the rivals that the index gave."""
        for theirs, rival in self.rivals.of(statement, rival_ids):
            sides = (number, statement), (theirs, rival)
            if not (found := self._weigh(*sides)):
                continue
            if found.probability >= SUSPECT:
                found = found._replace(probability=min(self._among_rivals(a, b, found) for a, b in permutations(sides)))
            if (found := self._review(*in_page_order(statement, rival), found)) and found.probability >= SUSPECT:
                self._add(found, *sides)

    def _weigh(self, one: Stored, other: Stored) -> Match | None:
        identity = min(one[0], other[0]), max(one[0], other[0])
        if identity not in self._weighed:
            pair = Pair(*in_page_order(one[1], other[1]), self._corpus)
            self._weighed[identity] = match(pair, Question.CONTRADICTION) if passes_screen(pair) else None
        return self._weighed[identity]

    def _among_rivals(self, one: Stored, other: Stored, found: Match) -> float:
        """Returns the probability of a match, given that the first statement's fact has at most one other value.

        A statement that seems to contradict several values is one of a series, in which each has its own.
        """
        assert other[1].value
        odds: dict[str, float] = defaultdict(float)
        for third in self.rivals.of(one[1]):
            if (value := third[1].value) and value.differs(other[1].value) and (weighed := self._weigh(one, third)):
                odds[value.key] = max(odds[value.key], _odds(weighed))
        return _odds(found) / (1 + _odds(found) + sum(odds.values()))

    def _add(self, found: Match, one: Stored, other: Stored) -> None:
        ours, theirs = self._places(one[0]), self._places(other[0])
        if not (ours and theirs and one[1].value and other[1].value):
            return
        key = contradiction_key(one[1].value, other[1].value)
        contradiction = self.found.setdefault(key, Contradiction(found))
        contradiction.best = max(contradiction.best, found, key=lambda each: each.probability)
        names = _names(one[1].value, other[1].value)
        for name, side, (number, statement) in zip(names, (ours, theirs), (one, other), strict=True):
            contradiction.remarks |= dict.fromkeys(side, found.remark) if found.remark else {}
            if (key, number) not in self._placed:
                self._placed.add((key, number))
                places = chain(side, *map(self._places, self._restating(number, statement)))
                contradiction.sides[name] |= {(each.url, each.spot): each for each in places}

    def _restating(self, number: int, statement: Statement) -> Iterator[int]:
        """Yields the other statements that an edit of this one would leave stale, and so stand or fall with it."""
        assert statement.value
        ids = self._corpus.statement_ids((value_keys(statement.value),), MOST_RESTATED + 1)
        for theirs, copies in zip(ids, self._corpus.copies_of(ids), strict=True) if len(ids) <= MOST_RESTATED else ():
            other = next(copies, None)
            is_copy = other and theirs != number and other.force is Force.CURRENT and statement.same(other)
            if other and is_copy and match_if_edited(statement, other, self._corpus).probability >= STALE:
                yield theirs

    def _places(self, number: int) -> list[Statement]:
        """Returns a statement as each watched page makes it."""
        (copies,) = self._corpus.copies_of([number])
        return [each for each in islice(copies, MOST_COUNTED) if not self._is_exempt(each.url)]


def contradiction_key(one: Value, other: Value) -> str:
    """One finding holds all the places where the same two values are at odds."""
    return f"{KEY_PREFIX}{one.family} " + "|".join(sorted(_names(one, other)))


def as_finding(
    key: str,
    contradiction: Contradiction,
    standing_of: Callable[[str], PageStanding],
    quote: Callable[[Statement], Quote],
) -> Finding:
    first, second = ([side[at] for at in sorted(side, key=repr)] for _, side in sorted(contradiction.sides.items()))
    right, wrong, ground = likelier_right(first, second, standing_of)
    pages, is_cut = len({each.url for each in wrong}), max(len(right), len(wrong)) >= MOST_COUNTED
    unlisted = {PlaceState.CURRENT: len(right[MOST_PLACES:]), PlaceState.STALE: len(wrong[MOST_PLACES:])}
    right, wrong = right[:MOST_PLACES], wrong[:MOST_PLACES]
    assert right[0].value
    probability = round(contradiction.best.probability, 2)
    instead, remark = (right[0].value.written_out,), contradiction.remarks.get
    stale = (replace(quote(each), instead=instead, probability=probability, remark=remark(each)) for each in wrong)
    summary = say_count(
        "{what} is “{odd}” on {count} page and “{usual}” elsewhere",
        "{what} is “{odd}” on {count} pages and “{usual}” elsewhere",
        pages,
        what=described(min((*right, wrong[0]), key=lambda each: (not each.label, len(each.label)))),
        odd=named(wrong[0]),
        usual=named(right[0]),
    )
    odd, usual = joined(stale), joined(map(quote, right))
    reason = with_ground(reason_for_all(odd + usual, contradiction.best.reason), ground, is_cut)
    weight = contradiction.best.probability * HARM.get(right[0].value.kind, USUAL_HARM)
    found = Finding(Kind.SUSPECT, key, summary, reason, odd, usual, round(weight, 2))
    return replace(found, unlisted={state: count for state, count in unlisted.items() if count})


def with_ground(reason: Message, ground: Message, is_cut: bool) -> Message:
    """Adds to a finding's reason why one side is taken as right, and whether the search for its places was cut."""
    reason = say("{reason} {ground}", reason=reason, ground=ground)
    early = say("The search stopped early, so there may be more places than these.")
    return say("{reason} {ground}", reason=reason, ground=early) if is_cut else reason


def _odds(found: Match) -> float:
    return found.probability / max(1 - found.probability, 1e-6)


def _names(one: Value, other: Value) -> tuple[str, str]:
    """What tells two different values apart, and is shared by as many of their spellings as can be."""
    return (one.key, other.key) if one.key != other.key else (one.exact, other.exact)


def likelier_right(
    first: list[Statement], second: list[Statement], standing_of: Callable[[str], PageStanding]
) -> tuple[list[Statement], list[Statement], Message]:
    """The side that is likelier right, the other, and the ground for that."""
    for (mine, ground), (theirs, _) in zip(
        _grounds(first, second, standing_of), _grounds(second, first, standing_of), strict=True
    ):
        if mine != theirs:
            return (first, second, ground) if mine > theirs else (second, first, ground)
    later, earlier = sorted((first, second), key=lambda side: _size(side[0]), reverse=True)  # prices rise, dates slip
    return later, earlier, say("Nothing shows which of the two is right.")


def _grounds(
    side: list[Statement], other: list[Statement], standing_of: Callable[[str], PageStanding]
) -> Iterator[tuple[float, Message]]:
    """How well a side does by each ground, the weightiest first."""
    urls = {each.url for each in side}
    yield any(standing_of(url).authority for url in urls), say("The authority site is taken as right.")
    yield (
        any(each.context.region is not Region.METADATA for each in side),
        say("What visitors see is taken as right, since metadata is easily forgotten."),
    )
    yield len(urls), say("The value that more pages give is taken as right.")
    is_own = any(target_at(url) in each.context.links for url in urls for each in other[:1] if not each.framed)
    yield (
        is_own or share(side[0].page_words, other[0].label_words) > 0.5,
        say("The site’s own page on the subject is taken as right."),
    )
    dates = [standing_of(each.url).modified for each in (side[0], other[0])]
    yield (
        dates[0].toordinal() if dates[0] and dates[1] else 0,
        say("The page that was changed later is taken as right."),
    )


def _size(statement: Statement) -> tuple[float, ...]:
    value = statement.value
    return (float(value.amount or 0), value.year or 0, value.month or 0, value.day or 0) if value else ()
