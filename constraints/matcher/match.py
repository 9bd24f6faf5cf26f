"""Weighs the signals of a pair of statements, with the weights that `make fit` has written."""

from dataclasses import replace
from math import exp
from typing import NamedTuple

from constraints.matcher.pair import Corpus, Pair
from constraints.matcher.signals import SIGNALS
from constraints.matcher.table import Question, topic_of
from constraints.matcher.wording import reason_for
from pages.edits.edit import Change, Edit
from pages.message import Message
from pages.statements import Statement

# The fitting shifts the weights, so that these two thresholds give the rates of false alarms that it aims at.
STALE = 0.7
POSSIBLE = 0.16
SUSPECT = 0.5  # for a contradiction
VERDICT = 2.5  # log-odds, for or against, where a person has judged two statements with the same labels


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
    return SIGNALS.log_odds(pair, question, topic_of(pair.one, pair.other))
