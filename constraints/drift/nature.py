"""What sort of thing an edit changed, and how much it says that another page has the old text."""

from collections.abc import Iterable
from decimal import Decimal
from enum import Enum, auto
from urllib.parse import urlsplit

from rapidfuzz import distance

from constraints.drift import tuning as points
from constraints.drift.likeness import is_year, weight
from pages.edits.edit import Change, Edit, Excerpt
from pages.edits.setting import REPLACED
from pages.edits.targets import is_file
from pages.edits.terms import Term, words_in
from pages.edits.tuning import LONGEST_PHRASE
from pages.edits.vocabulary import (
    DEADLINE,
    PRICE,
    is_negation,
    is_placeholder,
    is_street,
    is_unspaced,
    is_weekday,
    meanings,
    topic_words,
)
from pages.values import Value, ValueKind, link_value
from pages.words import fold

# What a few words can replace: "free", "two", "cancelled".
_MEASURES = (ValueKind.MONEY, ValueKind.NUMBER, ValueKind.DATE)


class Nature(Enum):
    VALUE = auto()
    LINK = auto()
    NAME = auto()  # a person, place or product gave way to another, or is now called otherwise
    BLANK = auto()  # "to be announced" was filled in
    # The old text of these is only stale in a copy of its passage.
    PHRASE = auto()
    REWRITE = auto()  # a whole paragraph, or the page's main heading
    REWORDING = auto()  # grammar, a slip, or a word more or less: the old text is not wrong

    @property
    def needs_copy(self) -> bool:
        return self in (Nature.PHRASE, Nature.REWRITE, Nature.REWORDING)


def nature_of(edit: Edit) -> Nature:
    old, new = edit.was, edit.now
    if edit.change in (Change.LINK, Change.VALUE):
        return Nature[edit.change.name]
    if not (old.part and new.part):
        return Nature.PHRASE if _is_telling(edit, old if old.part else new) else Nature.REWORDING
    if is_weekday(old.part) and is_weekday(new.part) and _said(old.terms) != _said(new.terms):
        return Nature.VALUE
    if is_placeholder(old.part):
        return Nature.REWORDING if is_placeholder(new.part) else Nature.BLANK
    if _is_rewrite(edit):
        return Nature.REWRITE
    if old.value and not any(term.value for term in new.terms):
        return Nature.VALUE if len(new.terms) <= LONGEST_PHRASE and old.value.kind in _MEASURES else Nature.PHRASE
    if _said(old.terms) == _said(new.terms) and not (old.is_name and _spelt(old) != _spelt(new)):
        return Nature.REWORDING
    if old.is_name and (new.is_name or len(new.terms) == 1):
        return Nature.NAME
    return Nature.REWORDING if is_slip(edit, points.TYPO_DISTANCE) else Nature.PHRASE


def rarity(edit: Edit, nature: Nature) -> float:
    """How unlikely another page is to have the old text by chance."""
    old = edit.was
    words = weight(term.key for term in old.terms)
    if _has_new_holder(edit):
        return points.RARE
    match nature:
        case Nature.VALUE:
            return value_rarity(old.value) if old.value else points.COMMON
        case Nature.LINK:
            return _link_rarity(old.target or "", edit.url)
        case Nature.NAME if is_slip(edit, 1) or _is_address(old, words):
            return points.UNIQUE
        case Nature.NAME:
            return points.RARE if words >= 2 or len(old.part) >= points.LONG_WORD else points.COMMON
        case Nature.BLANK:
            return points.TRIVIAL
        case Nature.REWRITE:
            return points.UNUSUAL
    return min(max(words, bool(old.part)) * points.TRIVIAL, points.RARE)


def value_rarity(value: Value) -> float:
    match value.kind:
        case ValueKind.PHONE | ValueKind.EMAIL | ValueKind.LINK:
            return points.UNIQUE
        case ValueKind.DATE:
            return points.RARE if value.day else points.TRIVIAL
        case ValueKind.MONEY:
            return points.UNUSUAL if _is_round(value) else points.RARE
        case ValueKind.TIME:
            return points.UNUSUAL if value.minute else points.COMMON
        case ValueKind.VERSION:
            return points.RARE if value.text.count(".") > 1 else points.UNUSUAL
    if is_year(f":{value.key}") and not value.unit:
        return points.TRIVIAL
    if value.unit and abs(value.amount or Decimal()) >= 10:
        return points.RARE
    return points.UNUSUAL if value.unit or not value.text.isalnum() or not _is_round(value) else points.TRIVIAL


def is_stated_fact(edit: Edit) -> bool:
    """Whether it is a deadline, a price or a way to get in touch, which only a person changes, however often."""
    labelled = not meanings(edit.setting.near).isdisjoint((DEADLINE, PRICE))
    return bool(_contact(edit.was)) or (labelled and edit.change is Change.VALUE)


def keeps_part_of_name(edit: Edit) -> bool:
    """As when something is renamed, and not replaced."""
    old, new = ({word for term in side.terms for word in topic_words(term.key)} for side in (edit.was, edit.now))
    return bool(old & new)


def is_slip(edit: Edit, letters: int) -> bool:
    """Whether a long word changed by no more than so many letters."""
    old, new = fold(edit.was.part), fold(edit.now.part)
    changed = set(old.split()) - set(new.split())
    long = all(len(word) >= points.SHORTEST_SLIP and word.isalpha() and not is_unspaced(word) for word in changed)
    return long and distance.DamerauLevenshtein.distance(old, new, score_cutoff=letters) <= letters


def _has_new_holder(edit: Edit) -> bool:
    """Whether an address or number may be that of a person who was succeeded, and who keeps it."""
    old, new = (_contact(side) for side in (edit.was, edit.now))
    return old not in ("", new) and bool(edit.lost or REPLACED in edit.setting.neighbours)


def _contact(excerpt: Excerpt) -> str:
    """The digits of a phone number, or the name of a mailbox."""
    value = excerpt.value if not excerpt.href else link_value(excerpt.href)
    return value.key.partition("@")[0] if value and value.kind in (ValueKind.EMAIL, ValueKind.PHONE) else ""


def _is_telling(edit: Edit, words: Excerpt) -> bool:
    """Whether words that were put in or taken out make the passage say something else."""
    start, end = words.span
    listed = any(mark in words.live[max(start - 2, 0) : end + 1] for mark in ",、・/|")
    is_entry = any(map(str.isalpha, words.part)) and _said(words.terms) and len(words.terms) <= points.COPY_TERMS
    if is_entry and (listed or edit.setting.framed):
        return True
    values = any(term.value and not is_year(term.key) for term in words.terms)
    return is_negation(words.part) or (words is edit.now and (values or words.is_name))


def _is_rewrite(edit: Edit) -> bool:
    old, is_main = edit.was, edit.setting.markup.startswith("h1") and not edit.setting.framed
    if old.beside(1) != ((), ()):
        return False
    return not keeps_part_of_name(edit) if is_main else len(old.terms) > LONGEST_PHRASE and not old.is_name


def _is_address(name: Excerpt, words: float) -> bool:
    """A name of several words, or of a street, with a number in it."""
    is_long = words >= 3 or any(is_street(term.key) for term in name.terms)
    return is_long and any(term.value and not is_year(term.key) for term in name.terms)


def _is_round(value: Value) -> bool:
    """Amounts such as 20, 150, 19.99 or 5,000 are everywhere."""
    digits = str(abs(int(value.amount or 0)))
    significant = len(digits.rstrip("0"))
    return significant < 2 or (significant == 2 and len(digits) < 4) or digits.endswith("99")


def _link_rarity(target: str, url: str) -> float:
    site, _, path = target.partition("/")
    if site == urlsplit(url).netloc.removeprefix("www.") and not is_file(target):
        return points.TRIVIAL  # a page of the site is linked from anywhere, for any reason
    return points.UNIQUE if path or ":" in site else points.RARE


def _said(terms: Iterable[Term]) -> set[str]:
    return meanings(words_in(terms))


def _spelt(name: Excerpt) -> list[str]:
    return [word.removesuffix("s") for term in name.terms for word in topic_words(term.key)]
