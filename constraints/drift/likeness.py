"""How alike the settings of two mentions are: in their wording, and in what they speak of."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from constraints.drift import tuning as points
from pages.edits.setting import SENTENCE_END, Setting
from pages.edits.vocabulary import DEADLINE, INCIDENTAL, is_generic, meaning, meanings, size_of, topic_words
from pages.words import words

_CLASS = re.compile(r"\.\S*")
_LANGUAGE_PART = re.compile(r"(?<=[/_.=-])[a-z]{2}(?:[-_][a-z]{2})?(?=[/.]|$)|index|\.html?|[?&]lang")
_YEAR = re.compile(r":(?:19|20)\d\d")


def affinity(here: Setting, there: Setting) -> float:
    return max(copy_points(here, there), topic_points(here, there))


def copy_points(here: Setting, there: Setting) -> float:
    found = min(copied_words(here, there) * points.PER_COPIED_WORD, points.MOST_COPIED)
    if same_wording(here, there):
        neighbours = sum(mine == theirs != "" for mine, theirs in zip(here.neighbours, there.neighbours, strict=True))
        same_link = here.markup == there.markup and bool(here.leads_to & there.leads_to)
        found += points.WHOLE_PASSAGE + (neighbours + same_link + same_menu(here, there)) * points.PER_NEIGHBOUR
    if same_sentence(here, there):
        found += points.WHOLE_STATEMENT * (sum(map(len, _sentence(here))) >= points.SHORTEST_STATEMENT)
    return found


def copied_words(here: Setting, there: Setting) -> float:
    """How much of the wording runs on unchanged to the left and to the right."""
    return weight((*_common_start(here.before, there.before), *_common_start(here.after, there.after)))


def same_wording(here: Setting, there: Setting) -> bool:
    return (here.before, here.after) == (there.before, there.after)


def same_menu(here: Setting, there: Setting) -> bool:
    """Classes are left out, since one often marks the entry for the page that it is on."""
    return here.framed and there.framed and _CLASS.sub("", here.markup) == _CLASS.sub("", there.markup)


def has_same_company(here: Setting, there: Setting) -> bool:
    """Whether it is a copy with its surroundings: in a menu or footer, or after the same passage."""
    return (
        (here.framed and there.framed)
        or copied_words(here, there) > 0
        or here.neighbours[0] == there.neighbours[0] != ""
    )


def same_sentence(here: Setting, there: Setting) -> bool:
    return _sentence(here) == _sentence(there)


def topic_points(here: Setting, there: Setting) -> float:
    """For the words that stand by both, in any order: the nearer, the more."""
    shared = {each for each in (here.meanings & there.meanings) - INCIDENTAL if not is_year(each)}
    telling = shared - (meanings(here.subject) & meanings(there.subject))  # what both titles say is the site's name
    near = shared & meanings(here.near) & meanings(there.near)
    cross = (telling & meanings(here.near | there.near)) - near
    # "The fee is ..." on a page that speaks of no other is the fee.
    unqualified = not (telling_words(here.near - here.heading) and telling_words(there.near - there.heading))
    same_label = here.label == there.label != "" and bool(telling_words(near))
    return (
        min((size_of(near) if unqualified else worth(near)) * points.PER_NEAR_WORD, points.MOST_NEAR)
        + min(worth(cross) * points.PER_CROSS_WORD, points.MOST_CROSS)
        + min(worth(telling - near - cross) * points.PER_WIDE_WORD, points.MOST_WIDE)
        + points.WHOLE_PASSAGE * same_label
    )


def shared_words(here: Setting, there: Setting) -> list[str]:
    """Those of `topic_points` that a person would recognise, the most telling first."""
    shared = (word for word in here.words if ":" not in word and meaning(word) in there.meanings)
    return sorted(shared, key=lambda word: (word not in here.near, word not in there.near, -len(word), word))


def contrast(mine: Iterable[str], theirs: Iterable[str], here: Setting, there: Setting) -> bool:
    """Whether each of two names has a word that is nowhere near the other, like "Blue mug" and "Red mug"."""
    only_mine, only_theirs = meanings(mine) - there.meanings, meanings(theirs) - here.meanings
    return not all(map(is_generic, only_mine)) and not all(map(is_generic, only_theirs))


def are_strangers(here: Setting, there: Setting) -> bool:
    """Whether each says what it is about, and neither has a word of the other's."""
    mine, theirs = telling_words(here.near), telling_words(there.near)
    both_say = bool(mine and theirs) and size_of(mine | theirs) > 2
    return both_say and mine.isdisjoint(there.meanings) and theirs.isdisjoint(here.meanings)


def telling_words(words: Iterable[str]) -> set[str]:
    """The meanings that say which thing is meant."""
    return {each for each in meanings(words) if ":" not in each and not is_generic(each)}


def weight(keys: Iterable[str]) -> float:
    """Of terms, in telling words."""
    return sum(1 if ":" in key else min(worth(set(map(meaning, topic_words(key)))), 2) for key in keys)


def worth(shared: set[str]) -> float:
    return size_of(shared) - (1 - points.GENERIC_SHARE) * sum(map(is_generic, shared - {DEADLINE}))


def in_any_language(url: str) -> list[str]:
    """What the addresses of a page and of its translations share."""
    return words(_LANGUAGE_PART.sub("", url.lower()))


def is_year(key: str) -> bool:
    return bool(_YEAR.fullmatch(key))


def _sentence(setting: Setting) -> list[list[str]]:
    return [list(takewhile(SENTENCE_END.__ne__, side)) for side in (setting.before, setting.after)]


def _common_start(mine: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [pair[0] for pair in takewhile(lambda pair: pair[0] == pair[1], zip(mine, theirs, strict=False))]
