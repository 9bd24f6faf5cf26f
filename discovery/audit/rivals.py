"""Finds the statements that may contradict one: those with another value and a like label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from constraints.matcher.pair import Corpus, Pair
from constraints.matcher.signals import OPPOSITE_ENDS, same_period, same_range, strangers
from pages.keys import Query, company_keys, label_key, label_keys, subject_key
from pages.statements import Force, Statement
from pages.terms import meanings_in
from pages.values import ValueKind
from pages.values.units import same_unit
from pages.vocabulary import tax_basis

COMMON_WORD = 60  # statements of one kind under a word, past which it does not say which of them is meant
MOST_RANKED = 80  # statements with words in common whose values are looked up
MOST_RIVALS = 10  # of one statement that are read
MOST_OF_VALUE = 3  # rivals with one value

_WORD_BEFORE = re.compile("[A-Za-z_/#]")
_WORD_AFTER = re.compile(r"(?!(?:st|nd|rd|th)\b)[A-Za-z_/]")


def can_contradict(statement: Statement) -> bool:
    """Whether a statement is in force and says enough. Code does not, nor a number with no noun beside it."""
    context = statement.context  # its value is asked for last, since that reads the passage
    if statement.force is not Force.CURRENT or context.is_code or not (value := statement.value):
        return False
    if value.family is not ValueKind.NUMBER or value.unit:
        return True
    (start, end), before = statement.span, statement.sentence[0][:1]
    if value.is_year:  # of an edition, after its name
        return any(statement.live[term.start].isupper() and not term.value for term in before)
    is_in_word = _WORD_BEFORE.match(statement.live, max(start - 1, 0), start) or _WORD_AFTER.match(statement.live, end)
    has_noun = meanings_in(term for side in statement.sentence for term in side[:2]) or context.label
    return bool(has_noun) and not is_in_word


def rival_ids(statement: Statement, corpus: Corpus) -> list[int]:
    """The stored statements that share the rarest words with it, and have another value."""
    assert statement.value
    own, subject = sorted(statement.label_words), sorted(statement.subject_words - statement.label_words)
    queries: list[tuple[float, Query]] = [(1.0, (frozenset({label_key(statement, word)}),)) for word in own]
    queries += [(0.5, (frozenset({subject_key(statement, word)}),)) for word in own]
    queries += [(0.5, (frozenset({label_key(statement, word)}),)) for word in subject]
    queries += [(1.0, (frozenset({key}),)) for key in sorted(company_keys(statement))]
    if len(own) > 1:
        queries.append((2, tuple(frozenset({key}) for key in label_keys(statement))))
    scores: dict[int, float] = defaultdict(float)
    for weight, query in queries:
        if len(ids := corpus.statement_ids(query, COMMON_WORD + 1)) <= COMMON_WORD:
            for number in ids:
                scores[number] += weight / (1 + len(ids)) ** 0.5
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_RANKED]
    values, taken, rivals = corpus.values_of(ranked), Counter({statement.value.key: MOST_OF_VALUE}), []
    for number in ranked:
        taken[values[number]] += 1
        if taken[values[number]] <= MOST_OF_VALUE:
            rivals.append(number)
    return rivals[:MOST_RIVALS]


def rivals_of(statement: Statement, corpus: Corpus) -> Iterator[tuple[Statement, Iterator[Statement]]]:
    """Each statement that is worth weighing against this one, as its first page makes it, and then the others."""
    for copies in corpus.copies_of(rival_ids(statement, corpus)):
        if (first := next(copies, None)) and may_contradict(statement, first):
            pair = Pair(statement, first, corpus)
            # The start of one range is not the end of another, nor is a monthly sum an unrelated single one.
            if same_range(pair) != OPPOSITE_ENDS and not (same_period(pair) < 0 and strangers(pair)):
                yield first, copies


def may_contradict(one: Statement, other: Statement) -> bool:
    """Whether two statements surely differ in their values, and nothing plain accounts for that."""
    if not (can_contradict(other) and one.value and other.value and one.value.differs(other.value)):
        return False
    if one.edition != other.edition or (
        not same_unit(one.value.unit, other.value.unit) and one.value.kind is not ValueKind.TIME
    ):
        return False
    if (one.url, one.text, one.start) == (other.url, other.text, other.start):
        return False
    if len({tax_basis(each.live, each.span) for each in (one, other)} - {None}) > 1:
        return False
    return any(
        a.label_words & (b.near_words | b.subject_words) or company_keys(a) & company_keys(b)
        for a, b in ((one, other), (other, one))
    )


def in_order(one: Statement, other: Statement) -> tuple[Statement, Statement]:
    """A pair is weighed the same way round, whichever of its statements it was found from."""
    return (one, other) if (one.url, one.spot) < (other.url, other.spot) else (other, one)
