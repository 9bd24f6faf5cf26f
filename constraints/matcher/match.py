"""Weighs the signals of a pair of statements, with the weights that `make fit` has written."""

import json
from dataclasses import replace
from enum import StrEnum
from functools import cache
from importlib.resources import files
from math import exp
from typing import NamedTuple

from constraints.matcher.pair import Corpus, Pair, is_deadline
from constraints.matcher.signals import SIGNALS
from constraints.matcher.wording import reason_for
from pages.edits.edit import Change, Edit
from pages.message import Message
from pages.statements import CONTACTS, Statement
from pages.values import ValueKind

# The fitting shifts the weights, so that these two thresholds give the rates of false alarms that it aims at.
STALE = 0.7
POSSIBLE = 0.19
SUSPECT = 0.5  # for a contradiction
VERDICT = 2.5  # log-odds, for or against, where a person has judged two statements with the same labels
WEIGHTS = files("constraints.matcher") / "weights.json"


class Question(StrEnum):
    """The purpose for which a pair is weighed. Each has its own weights, since equal values are evidence too."""

    DRIFT = "drift"  # both had the value that an edit replaced
    CONTRADICTION = "contradiction"  # they have different values
    SCREEN = "screen"  # the same by the quick signals alone, which says whether the others are worth measuring


class Topic(StrEnum):
    """The sort of thing that a pair states. Each has its own weights: events share a day, but seldom a deadline."""

    DEADLINE = "deadline"
    DAY = "day"
    TIME = "time"
    AMOUNT = "amount"
    NUMBER = "number"
    CONTACT = "contact"
    WORDS = "words"


class Match(NamedTuple):
    probability: float  # that the two statements are one fact
    reason: Message
    remark: Message | None = None  # for the place, if a language model decided it


def match(pair: Pair, question: Question = Question.DRIFT) -> Match:
    """Weighs all the signals of a pair, and any verdict that a person gave on statements with the same labels."""
    odds = _log_odds(pair, question)
    if (verdict := pair.corpus.verdict_on(pair.now, pair.other)) is not None:
        odds += VERDICT if verdict else -VERDICT
    return Match(1 / (1 + exp(-odds)), reason_for(pair))


def match_if_edited(one: Statement, other: Statement, corpus: Corpus) -> Match:
    """Weighs two statements of one value as drift would: if the first were edited, would the other be stale?"""
    edited = replace(one, span=(one.span[0], one.span[0]))
    return match(Pair(one, other, corpus, Edit(Change.VALUE, one, edited)))


def passes_screen(pair: Pair) -> bool:
    """Says, from the quick signals alone, whether a pair is worth weighing in full as a contradiction."""
    return _log_odds(pair, Question.SCREEN) >= 0


def _log_odds(pair: Pair, question: Question) -> float:
    bias, weights = _weights(question)[topic_of(pair.one, pair.other)]
    return bias + sum(weight * SIGNALS[name].measure(pair) for name, weight in weights.items())


def topic_of(one: Statement, other: Statement) -> Topic:
    if not (value := one.value):
        return Topic.WORDS
    if value.kind in (ValueKind.DATE, ValueKind.WEEKDAY):
        return Topic.DEADLINE if is_deadline(one) or is_deadline(other) else Topic.DAY
    if value.kind is ValueKind.TIME:
        return Topic.TIME
    return Topic.CONTACT if value.kind in CONTACTS else Topic.AMOUNT if value.unit else Topic.NUMBER


@cache
def _weights(question: Question) -> dict[Topic, tuple[float, dict[str, float]]]:
    """Reads each topic's bias and weights. The file has a row for each signal and a column for each topic."""
    rows = json.loads(WEIGHTS.read_text())[question]
    bias = rows.pop("bias")
    return {
        topic: (bias[column], {name: row[column] for name, row in rows.items() if row[column]})
        for column, topic in enumerate(Topic)
    }
