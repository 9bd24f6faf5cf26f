"""Finds the statements that may contradict one: those with another value and a like label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest

from constraints.matcher.pair import Corpus, Pair
from constraints.matcher.signals import OPPOSITE_ENDS, same_period, same_range, strangers
from pages.keys import SUBJECT, Clue, company_keys, says_enough, statement_keys
from pages.statements import Force, Statement
from pages.values import ValueKind
from pages.values.units import same_unit

# These were chosen on the edit histories, to keep the true rivals while reading as few others as can be.
WEIGHTS: dict[str, float] = {
    Clue.WORD: 1.0,
    Clue.LABEL: 2.0,
    Clue.PHRASE: 1.0,
    Clue.COMPANY: 1.0,
    Clue.NOUN: 0.62,
    Clue.NUMBER_LABEL: 0.7,
    Clue.NUMBER_PHRASE: 0.35,
}
SUBJECT_WEIGHT = 0.7  # for a word that is in one's label and in the other's heading or title
LEAST_SCORE = 0.35  # which one word of a label reaches if the site has up to seven values under it
MOST_VALUES = 10  # under one key; with more it names a field, such as "fee", and not one fact
MOST_HOLDERS = 200  # statements under one key that are looked at
MOST_OF_VALUE = 3  # rivals with one value
MOST_RIVALS = 6  # of one statement that are read
KEPT_KEYS = 1 << 16


class Rivals:
    """Searches the index for rivals. That takes keys alone, so a statement with no rival is never read."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._holders: dict[str, tuple[float, Sequence[tuple[int, str]]]] = {}

    def ids(self, value: str, keys: Sequence[str]) -> list[int]:
        """Returns the statements that share the most telling keys with one, and whose value has another key."""
        scores: dict[int, float] = defaultdict(float)
        for key, weight in _weighted(keys):
            rarity, holders = self._holders.get(key) or self._look_up(key)
            for number, theirs in holders:
                if theirs != value:
                    scores[number] += weight * rarity
        return nlargest(MOST_RIVALS, (number for number in scores if scores[number] >= LEAST_SCORE), scores.__getitem__)

    def of(self, statement: Statement, ids: Iterable[int] | None = None) -> Iterator[tuple[int, Statement]]:
        """Yields each rival that is worth weighing, with its id. A caller that has the `ids` passes them."""
        assert statement.value
        for number in self.ids(statement.value.key, statement_keys(statement)) if ids is None else ids:
            (copies,) = self._corpus.copies_of([number])
            if (rival := next(copies, None)) and may_contradict(statement, rival):
                pair = Pair(statement, rival, self._corpus)
                # The start of one range is not the end of another, nor is a monthly sum an unrelated single one.
                if same_range(pair) != OPPOSITE_ENDS and not (same_period(pair) < 0 and strangers(pair)):
                    yield number, rival

    def _look_up(self, key: str) -> tuple[float, Sequence[tuple[int, str]]]:
        """Returns how telling a key is, and a few statements for each of the values under it."""
        taken, holders = Counter[str](), []
        for number, value in self._corpus.values_under((frozenset({key}),), MOST_HOLDERS):
            taken[value] += 1
            if len(taken) > MOST_VALUES:
                break
            if taken[value] <= MOST_OF_VALUE:
                holders.append((number, value))
        if len(self._holders) >= KEPT_KEYS:
            self._holders.clear()
        self._holders[key] = (1 + max(len(taken), 2)) ** -0.5, holders if len(taken) <= MOST_VALUES else ()
        return self._holders[key]


def _weighted(keys: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Yields the keys under which a statement's rivals are filed, each with what a match counts for."""
    clues = [key for key in keys if key[0] in WEIGHTS]
    yield from ((key, WEIGHTS[key[0]]) for key in clues)
    if label := [key[1:] for key in clues if key[0] == Clue.WORD]:
        yield from ((SUBJECT + key, SUBJECT_WEIGHT) for key in label)
        yield from ((Clue.WORD + key[1:], SUBJECT_WEIGHT) for key in keys if key[0] == SUBJECT)


def can_contradict(statement: Statement) -> bool:
    """Says whether a statement is in force, and says enough to be compared with another."""
    return statement.force is Force.CURRENT and says_enough(statement)


def may_contradict(one: Statement, other: Statement) -> bool:
    """Says whether two statements surely differ in their values, and nothing plain accounts for that."""
    if not (can_contradict(other) and one.value and other.value and one.value.differs(other.value)):
        return False
    if one.edition != other.edition or (
        not same_unit(one.value.unit, other.value.unit) and one.value.kind is not ValueKind.TIME
    ):
        return False
    if one.text == other.text and (one.span != other.span or (one.url, one.start) == (other.url, other.start)):
        return False
    if one.differs_in_tax(other):
        return False
    return any(
        a.label_words & (b.near_words | b.subject_words) or company_keys(a) & company_keys(b)
        for a, b in ((one, other), (other, one))
    )


def in_page_order(one: Statement, other: Statement) -> tuple[Statement, Statement]:
    """Orders a pair, so that it is weighed the same way round whichever of its statements it was found from."""
    return (one, other) if (one.url, one.spot) < (other.url, other.spot) else (other, one)
