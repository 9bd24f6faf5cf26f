"""Weighs statements against their rivals, and words each contradiction with the side that is likelier stale."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain, islice, permutations
from typing import NamedTuple

from constraints.findings import Finding, Quote, joined
from constraints.kinds import Kind
from constraints.matcher.match import SUSPECT, Match, Question, match, passes_screen
from constraints.matcher.pair import Corpus, Pair, share
from constraints.matcher.wording import described, named
from discovery.audit.rivals import in_order, rivals_of
from pages.context import Region
from pages.message import Message, say, say_count
from pages.statements import CONTACTS, Statement
from pages.targets import target_at
from pages.values import Value, ValueKind

KEY_PREFIX = "suspect:"  # of their findings; weak drifts are suspects too, under other keys
MOST_PLACES = 200  # on one side of a finding; more come from a template, and are mended there
# What a wrong value costs a visitor, by which the most harmful come first.
HARM = {ValueKind.MONEY: 1.0, ValueKind.DATE: 1.0, ValueKind.TIME: 0.9, ValueKind.WEEKDAY: 0.9} | dict.fromkeys(
    CONTACTS, 1.0
)
USUAL_HARM = 0.8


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
        self._weighed: dict[int, Match | None] = {}

    def examine(self, statement: Statement, copies: Callable[[], Iterable[Statement]]) -> None:
        """Adds the contradictions of a statement. `copies` gives the statement as each page makes it."""
        for rival, others in rivals_of(statement, self._corpus):
            if not (found := self._weigh(statement, rival)):
                continue
            if found.probability >= SUSPECT:
                shares = [self._among_rivals(one, other, found) for one, other in permutations((statement, rival))]
                found = found._replace(probability=min(shares))
            if (found := self._review(*in_order(statement, rival), found)) and found.probability >= SUSPECT:
                self.add(found, self._watched(copies()), self._watched(chain([rival], others)))

    def _weigh(self, statement: Statement, rival: Statement) -> Match | None:
        one, other = in_order(statement, rival)
        identity = hash(tuple(each.digest or (each.url, each.spot) for each in (one, other)))
        if identity not in self._weighed:
            pair = Pair(one, other, self._corpus)
            self._weighed[identity] = match(pair, Question.CONTRADICTION) if passes_screen(pair) else None
        return self._weighed[identity]

    def _among_rivals(self, statement: Statement, rival: Statement, found: Match) -> float:
        """Returns the probability of a match, given that the statement's fact has at most one other value.

        A statement that seems to contradict several values is one of a series, in which each has its own.
        """
        assert rival.value
        odds: dict[str, float] = defaultdict(float)
        for third, _ in rivals_of(statement, self._corpus):
            if third.value and third.value.differs(rival.value) and (weighed := self._weigh(statement, third)):
                odds[third.value.key] = max(odds[third.value.key], _odds(weighed))
        return _odds(found) / (1 + _odds(found) + sum(odds.values()))

    def add(self, found: Match, ours: list[Statement], theirs: list[Statement]) -> None:
        if ours and theirs and ours[0].value and theirs[0].value:
            contradiction = self.found.setdefault(key_of(ours[0].value, theirs[0].value), Contradiction(found))
            contradiction.best = max(contradiction.best, found, key=lambda each: each.probability)
            for name, side in zip(_names(ours[0].value, theirs[0].value), (ours, theirs), strict=True):
                contradiction.sides[name] |= {(each.url, each.spot): each for each in side}
                contradiction.remarks |= dict.fromkeys(side, found.remark) if found.remark else {}

    def _watched(self, statements: Iterable[Statement]) -> list[Statement]:
        return [each for each in islice(statements, MOST_PLACES) if not self._is_exempt(each.url)]


def key_of(one: Value, other: Value) -> str:
    """One finding holds all the places where the same two values are at odds."""
    return f"{KEY_PREFIX}{one.family} " + "|".join(sorted(_names(one, other)))


def as_finding(
    key: str,
    contradiction: Contradiction,
    standing_of: Callable[[str], PageStanding],
    quote: Callable[[Statement], Quote],
) -> Finding:
    first, second = ([side[at] for at in sorted(side, key=repr)] for _, side in sorted(contradiction.sides.items()))
    right, wrong, ground = _likelier_right(first, second, standing_of)
    right, wrong = right[:MOST_PLACES], wrong[:MOST_PLACES]
    assert right[0].value
    probability = round(contradiction.best.probability, 2)
    instead, remark = (right[0].value.written_out,), contradiction.remarks.get
    stale = (replace(quote(each), instead=instead, probability=probability, remark=remark(each)) for each in wrong)
    summary = say_count(
        "{what} is “{odd}” on {count} page and “{usual}” elsewhere",
        "{what} is “{odd}” on {count} pages and “{usual}” elsewhere",
        len({each.url for each in wrong}),
        what=described(min((*right, wrong[0]), key=lambda each: (not each.label, len(each.label)))),
        odd=named(wrong[0]),
        usual=named(right[0]),
    )
    reason = say("{reason} {ground}", reason=contradiction.best.reason, ground=ground)
    weight = contradiction.best.probability * HARM.get(right[0].value.kind, USUAL_HARM)
    return Finding(Kind.SUSPECT, key, summary, reason, joined(stale), joined(map(quote, right)), round(weight, 2))


def _odds(found: Match) -> float:
    return found.probability / max(1 - found.probability, 1e-6)


def _names(one: Value, other: Value) -> tuple[str, str]:
    """What tells two different values apart, and is shared by as many of their spellings as can be."""
    return (one.key, other.key) if one.key != other.key else (one.exact, other.exact)


def _likelier_right(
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
