"""Finds the values that differ between a page and its translation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from constraints.findings import Finding, joined, quote_statement
from constraints.kinds import Kind
from constraints.matcher.wording import described, named
from discovery.audit.alignment import counterparts, own_passages
from discovery.audit.contradictions import HARM, USUAL_HARM
from pages.context import position_of
from pages.message import say
from pages.page import Mention, Page, Passage, Span, element_at, nearest
from pages.statements import Force, Statement, statement_at
from pages.terms import values_of
from pages.values import Value, ValueKind
from pages.values.units import same_unit
from pages.words import narrow, words

KEY_PREFIX = "translation:"
LEAST_PAIRED = 0.5  # the share of the shorter page's passages; with fewer, the pages only have the same subject
NEARBY = 6  # passages on each side, in which a value that turns up shows that the order differs, not the fact
MOST_DIFFERING = 0.3  # the share of the paired passages with values; with more, the pages list different things
FEW = 2  # differences, which a page of any size may have
LONGEST_SETTING = 4  # words of code; more are a synopsis or an example
LONGEST_PLAIN = 80  # characters of a passage in which a bare number is surely the same thing on both sides

_NOT_DIGITS = re.compile(r"\D+")
_FOR_EACH_LANGUAGE = (ValueKind.EMAIL, ValueKind.WEEKDAY)  # enquiries often go to another desk; weekdays have an audit


class Divergence(NamedTuple):
    """What a page and its translation say at the same spot."""

    original: Statement
    translated: Statement
    weight: float
    setting: str = ""  # the name of the setting, if the texts are one


def divergences(original: Page, translation: Page) -> list[Divergence]:
    mine, theirs, pairs = own_passages(original), own_passages(translation), counterparts(original, translation)
    if len(pairs) < LEAST_PAIRED * min(len(mine), len(theirs)):
        return []
    values, settings, differing = list[Divergence](), list[Divergence](), 0
    for i, j in pairs.items():
        one, other = mine[i], theirs[j]
        if one.live == other.live or nearest(one.element, "pre"):
            continue
        if _is_setting(one) and _is_setting(other):
            settings += _setting_divergence(one, other)
        elif found := list(_unmatched(one, other)):
            differing += 1
            near_mine, near_theirs = (
                side[max(at - NEARBY, 0) : at + NEARBY + 1] for side, at in ((mine, i), (theirs, j))
            )
            kept = [(a, b) for a, b in found if not _is_reordered(a, b, near_mine, near_theirs)]
            values += [_divergence(one, a, other, b) for a, b in kept]
    if differing > max(FEW, MOST_DIFFERING * sum(bool(mine[i].values) for i in pairs)):
        values = []
    return [each for each in settings + values if each.original.force is each.translated.force is Force.CURRENT]


def translation_findings(original: Page, translation: Page) -> list[Finding]:
    """Makes a suspect of each pair of differing values. The page that says less is taken to be the stale one."""
    if len(own_passages(translation)) > len(own_passages(original)):
        original, translation = translation, original
    found: dict[str, Finding] = {}
    for one, other, weight, setting in divergences(original, translation):
        key = f"{KEY_PREFIX}{' '.join(sorted((one.url, other.url)))} {'|'.join(sorted((one.key, other.key)))}"
        summary = say(
            "{what} is “{odd}” in one language and “{usual}” in another",
            what=say("“{label}”", label=setting) if setting else described(one),
            odd=named(other),
            usual=named(one),
        )
        reason = say("These places are the same spot on a page and on its translation. Either may be the stale one.")
        instead = (one.value.written_out if one.value else one.part,)
        stale, current = replace(quote_statement(other, translation), instead=instead), quote_statement(one, original)
        first = found.get(key) or Finding(Kind.SUSPECT, key, summary, reason, (), (), weight, memo={"aligned": True})
        found[key] = replace(first, stale=joined((*first.stale, stale)), current=joined((*first.current, current)))
    return list(found.values())


def _unmatched(one: Passage, other: Passage) -> Iterator[tuple[Value, Value]]:
    """Yields the values of a kind that are left over on the two sides, where each side has just one."""
    if not (one.values and other.values):
        return
    mine, theirs = (values_of(passage.live, passage.page.language) for passage in (one, other))
    ours, others = ([v for v in a if not any(_agree(v, w) for w in b)] for a, b in ((mine, theirs), (theirs, mine)))
    counts = Counter(value.family for value in ours), Counter(value.family for value in others)
    if ValueKind.DATE in counts[0].keys() ^ counts[1].keys():
        return  # they speak of different days
    for a in ours:
        if _numbers_an_item(a, one):
            continue
        if counts[0][a.family] == counts[1][a.family] == 1 and a.kind not in _FOR_EACH_LANGUAGE:
            b = next(value for value in others if value.family is a.family)
            is_comparable = a.kind is ValueKind.TIME or same_unit(a.unit, b.unit)
            if is_comparable and a.differs(b) and _digits(a) and _digits(b):
                yield a, b


def _numbers_an_item(value: Value, passage: Passage) -> bool:
    if value.kind is not ValueKind.NUMBER or value.start:
        return False
    is_first_cell = (
        passage.text == value.text and passage.element.tag in ("td", "th") and not position_of(passage.element)
    )
    return is_first_cell or passage.live.startswith((".", ")", "．", "）"), value.end)


def _agree(one: Value, other: Value) -> bool:
    """Says whether two values agree. The same digits do, since a page may not declare how it writes numbers."""
    if one.family is other.family and not one.differs(other):
        return True
    mine, theirs = _digits(one), _digits(other)
    return one.key == other.key or (bool(mine) and sorted(mine) == sorted(theirs) and one.kind is not ValueKind.DATE)


def _digits(value: Value) -> list[str]:
    return [part for part in _NOT_DIGITS.split(narrow(value.text)) if part]


def _is_reordered(one: Value, other: Value, mine: list[Passage], theirs: list[Passage]) -> bool:
    """Says whether either value stands on the other page too, close by."""
    sides = ((one, theirs), (other, mine))
    return any(value.same(each) for value, passages in sides for passage in passages for each in passage.values)


def _divergence(one: Passage, mine: Value, other: Passage, theirs: Value) -> Divergence:
    weight = 0.9 * HARM.get(mine.kind, USUAL_HARM)
    # Among many words, a version or a bare number may well be that of something else.
    if mine.kind is ValueKind.VERSION or (mine.kind is ValueKind.NUMBER and len(one.text) > LONGEST_PLAIN):
        weight /= 2
    return Divergence(_said(one, (mine.start, mine.end)), _said(other, (theirs.start, theirs.end)), round(weight, 2))


def _is_setting(passage: Passage) -> bool:
    """Says whether a passage is a few words of code in a table or list of terms, which no translator changes."""
    if passage.element.tag not in ("td", "dd") or not passage.text.isascii() or " " not in passage.text:
        return False
    code = nearest(element_at(passage.page, passage.start), "code", "kbd", "samp", "tt")
    is_whole = code is not None and code.end >= passage.end and all(e.tag != "var" for e in code.descendants())
    return is_whole and len(passage.text.split()) <= LONGEST_SETTING


def _setting_divergence(one: Passage, other: Passage) -> list[Divergence]:
    """Compares what follows the name of a setting. A list of choices that has only grown matters less."""
    (name, _, mine), (other_name, _, theirs) = (passage.text.partition(" ") for passage in (one, other))
    if name.lower() != other_name.lower() or sorted(words(mine)) == sorted(words(theirs)):
        return []
    original, translated = (_said(passage, (len(name) + 1, len(passage.text))) for passage in (one, other))
    return [Divergence(original, translated, 0.5 if any(sign in mine + theirs for sign in "|[") else 0.9, name)]


def _said(passage: Passage, span: Span) -> Statement:
    return statement_at(Mention(passage, span))
