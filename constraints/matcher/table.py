"""Defines a table of signals, and adds them up with the weights that `make fit` has written for each topic."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, auto
from functools import cached_property
from importlib.resources.abc import Traversable
from typing import Generic, TypeVar

from constraints.matcher.pair import is_deadline
from pages.statements import CONTACTS, Statement
from pages.values import ValueKind

P = TypeVar("P")  # the pairs that a table's signals measure
Measure = Callable[[P], float]


class Question(StrEnum):
    """The purpose for which a pair is weighed. Each has its own weights, since equal values are evidence too."""

    DRIFT = "drift"  # both had the value that an edit replaced
    CONTRADICTION = "contradiction"  # they have different values
    SCREEN = "screen"  # the same by the quick signals alone, which says whether the others are worth measuring
    SOURCE = "source"  # one is a cell of a source, and has another value


class Topic(StrEnum):
    """The sort of thing that a pair states. Each has its own weights: events share a day, but seldom a deadline."""

    DEADLINE = "deadline"
    DAY = "day"
    TIME = "time"
    AMOUNT = "amount"
    NUMBER = "number"
    CONTACT = "contact"
    WORDS = "words"


class Direction(IntEnum):
    """The sign that a signal's weights must have, so that chance in the data cannot turn a clue round."""

    FOR = 1
    AGAINST = -1
    EITHER = 0


FOR, AGAINST, EITHER = Direction


class Use(Enum):
    """Where a signal helps on sites that were left out. It is not measured elsewhere."""

    DRIFT = auto()
    FIRST_LOOK = auto()
    BOTH = auto()


@dataclass(frozen=True)
class Signal(Generic[P]):
    measure: Measure[P]
    direction: Direction
    is_quick: bool  # it is among the few by which the audit turns most pairs down
    use: Use


class SignalTable(dict[str, Signal[P]]):
    """Signals by name. For each question, their `file` has a row for each signal and a column for each topic."""

    def __init__(self, file: Traversable) -> None:
        self.file = file

    def signal(
        self, direction: Direction, *, use: Use = Use.BOTH, is_quick: bool = False
    ) -> Callable[[Measure[P]], Measure[P]]:
        """Makes a decorator that enters a function in the table, under its own name."""

        def register(measure: Measure[P]) -> Measure[P]:
            self[measure.__name__] = Signal(measure, direction, is_quick, use)
            return measure

        return register

    def log_odds(self, pair: P, question: Question, topic: Topic) -> float:
        bias, weights = self._weights[question, topic]
        return bias + sum(weight * measure(pair) for measure, weight in weights)

    @cached_property
    def _weights(self) -> dict[tuple[str, Topic], tuple[float, list[tuple[Measure[P], float]]]]:
        """The bias and the weighted signals for each question and topic."""
        tables, found = json.loads(self.file.read_text()), {}
        topics = list(map(Topic, tables.pop("topics")))
        for question, rows in tables.items():
            bias = rows.pop("bias")
            for at, topic in enumerate(topics):
                found[question, topic] = (
                    bias[at],
                    [(self[name].measure, row[at]) for name, row in rows.items() if row[at]],
                )
        return found


def topic_of(one: Statement, other: Statement) -> Topic:
    if not (value := one.value):
        return Topic.WORDS
    if value.kind in (ValueKind.DATE, ValueKind.WEEKDAY):
        return Topic.DEADLINE if is_deadline(one) or is_deadline(other) else Topic.DAY
    if value.kind is ValueKind.TIME:
        return Topic.TIME
    return Topic.CONTACT if value.kind in CONTACTS else Topic.AMOUNT if value.unit else Topic.NUMBER
