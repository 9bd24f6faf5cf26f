"""Measures of whether two mentions are of one fact. `judge` weighs them."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from rapidfuzz.distance import DamerauLevenshtein

from constraints.drift import tuning as points
from pages.edits import Change, Edit, Excerpt, Setting
from pages.edits.targets import is_file, target_at
from pages.edits.terms import Term
from pages.edits.tuning import LONGEST_PHRASE
from pages.edits.vocabulary import (
    DEADLINE,
    is_generic,
    is_name,
    is_negation,
    is_placeholder,
    is_unspaced,
    meaning,
    size_of,
    topic_words,
)
from pages.values import Value, ValueKind
from pages.words import fold

_YEAR = re.compile(r":(?:19|20)\d\d")
_LANGUAGE_PART = re.compile(r"(?<=[/_.=-])[a-z]{2}(?:[-_][a-z]{2})?(?=[/.]|$)|index|\.html?|[?&]lang")


def rarity(edit: Edit) -> float:
    """How unlikely another page is to have the old text by chance."""
    old = edit.was
    if old.target:
        site, _, path = old.target.partition("/")
        if site == urlsplit(edit.url).netloc.removeprefix("www.") and not is_file(old.target):
            return points.TRIVIAL  # a page of the site is linked from anywhere, for any reason
        return points.UNIQUE if path or ":" in site else points.RARE
    if value := old.value:
        return _value_rarity(value)
    if is_placeholder(old.part):
        return points.TRIVIAL
    words = _weight(term.key for term in old.terms)
    if is_rewritten(edit):
        return points.UNUSUAL
    if not is_name(old.part):
        return min(words * points.TRIVIAL, points.RARE)
    if _is_slip(edit, 1):
        return points.UNIQUE  # a misspelt name means nothing else
    return points.RARE if words >= 2 or len(old.part) >= points.LONG_WORD else points.COMMON


def is_rewritten(edit: Edit) -> bool:
    """Whether a whole paragraph, or the page's main heading, gave way to another."""
    old, is_main = edit.was, edit.setting.markup.startswith("h1") and not edit.setting.framed
    whole = edit.change is Change.WORDS and old.beside(1) == ((), ())
    return whole and (len(old.terms) > LONGEST_PHRASE or (is_main and not _said(old.terms) & _said(edit.now.terms)))


def _value_rarity(value: Value) -> float:
    match value.kind:
        case ValueKind.PHONE | ValueKind.EMAIL | ValueKind.LINK:
            return points.UNIQUE
        case ValueKind.DATE:
            return points.RARE if value.day else points.TRIVIAL
        case ValueKind.MONEY | ValueKind.VERSION:
            return points.UNUSUAL
        case ValueKind.TIME:
            return points.COMMON
    return points.UNUSUAL if value.unit or "." in value.key else points.TRIVIAL


def can_be_put_otherwise(edit: Edit) -> bool:
    """A value, a name or a blank is the same in any sentence. Other words are only stale in a copy of theirs."""
    old = edit.was
    return edit.change is not Change.WORDS or bool(old.value) or is_name(old.part) or is_placeholder(old.part)


def copied_words(here: Setting, there: Setting) -> float:
    """How much of the wording runs on unchanged to the left and to the right."""
    return _weight((*_common_start(here.before, there.before), *_common_start(here.after, there.after)))


def copy_points(here: Setting, there: Setting) -> float:
    found = min(copied_words(here, there) * points.PER_COPIED_WORD, points.MOST_COPIED)
    if same_wording(here, there):
        neighbours = sum(mine == theirs != "" for mine, theirs in zip(here.neighbours, there.neighbours, strict=True))
        found += points.WHOLE_PASSAGE + neighbours * points.PER_NEIGHBOUR
    return found


def same_wording(here: Setting, there: Setting) -> bool:
    return (here.before, here.after) == (there.before, there.after)


def topic_points(here: Setting, there: Setting) -> float:
    """For the words that stand by both, in any order: the nearer, the more."""
    shared = {each for each in meanings(here.words) & meanings(there.words) if not _YEAR.fullmatch(each)}
    telling = shared - (meanings(here.subject) & meanings(there.subject))  # what both titles say is the site's name
    near = shared & meanings(here.near) & meanings(there.near)
    cross = (telling & meanings(here.near | there.near)) - near
    return (
        min(_worth(near) * points.PER_NEAR_WORD, points.MOST_NEAR)
        + min(_worth(cross) * points.PER_CROSS_WORD, points.MOST_CROSS)
        + min(_worth(telling - near - cross) * points.PER_WIDE_WORD, points.MOST_WIDE)
    )


def is_summary(edit: Edit, url: str, there: Setting) -> bool:
    """Whether one place is a card or row that links to the other's page."""
    ours = not edit.setting.framed and target_at(url) in edit.setting.leads_to
    return ours or (not there.framed and target_at(edit.url) in there.leads_to)


def shared_words(here: Setting, there: Setting) -> list[str]:
    """Those of `topic_points` that a person would recognise, the most telling first."""
    theirs = meanings(there.words)
    shared = (word for word in here.words if ":" not in word and meaning(word) in theirs)
    return sorted(shared, key=lambda word: (word not in here.near, word not in there.near, -len(word), word))


def contrast(mine: frozenset[str], theirs: frozenset[str], here: Setting, there: Setting) -> bool:
    """Whether each of two names has a word that is nowhere near the other, like "Blue mug" and "Red mug"."""
    only_mine, only_theirs = meanings(mine) - meanings(there.words), meanings(theirs) - meanings(here.words)
    return not all(map(is_generic, only_mine)) and not all(map(is_generic, only_theirs))


def follows_what_left(edit: Edit, there: Setting) -> bool:
    """Whether the place is about a thing that the edit took away along with its value, as when a list rolls on."""
    theirs = meanings(there.near | there.name)
    return _worth(meanings(edit.lost) & theirs) > _worth(
        meanings(edit.setting.near | edit.setting.name | edit.setting.subject) & theirs
    )


def is_translation(url: str, language: str, other_url: str, other_language: str) -> bool:
    """Whether two addresses are one page in two languages."""
    if language[:2] == other_language[:2]:
        return False
    first, second = (re.findall(r"[^\W_]+", _LANGUAGE_PART.sub("", each.lower())) for each in (url, other_url))
    return first == second


def is_rewording(edit: Edit) -> bool:
    """Whether it changes how something is put and not what is said: grammar, a slip, or a word more."""
    old, new = edit.was, edit.now
    values = (term.value for term in (*old.terms, *new.terms) if term.value and not _YEAR.fullmatch(term.key))
    if edit.change is not Change.WORDS or any(values):
        return False
    if not old.part:
        return not (_is_list_item(new) or is_name(new.part) or is_negation(new.part))
    if is_name(old.part):
        return fold(old.part).rstrip("s") == fold(new.part).rstrip("s")
    return _said(old.terms) == _said(new.terms) or _is_slip(edit, points.TYPO_DISTANCE)


def _is_slip(edit: Edit, letters: int) -> bool:
    """Whether a long word changed by no more than so many letters."""
    old, new = fold(edit.was.part), fold(edit.now.part)
    changed = set(old.split()) - set(new.split())
    long = all(len(word) >= points.SHORTEST_SLIP and word.isalpha() and not is_unspaced(word) for word in changed)
    return long and DamerauLevenshtein.distance(old, new) <= letters


def meanings(words: Iterable[str]) -> set[str]:
    return set(map(meaning, words))


def _is_list_item(excerpt: Excerpt) -> bool:
    start, end = excerpt.span
    beside = excerpt.live[max(start - 2, 0) : end + 1]
    return any(mark in beside for mark in ",、・/|") and len(excerpt.terms) <= points.COPY_TERMS


def _said(terms: Iterable[Term]) -> set[str]:
    return {meaning(word) for term in terms for word in topic_words(term.key)}


def _common_start(mine: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [pair[0] for pair in takewhile(lambda pair: pair[0] == pair[1], zip(mine, theirs, strict=False))]


def _weight(keys: Iterable[str]) -> float:
    """Of terms, in telling words."""
    return sum(1 if ":" in key else min(_worth(meanings(topic_words(key))), 2) for key in keys)


def _worth(shared: set[str]) -> float:
    return size_of(shared) - (1 - points.GENERIC_SHARE) * sum(is_generic(each) and each != DEADLINE for each in shared)
