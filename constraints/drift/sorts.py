"""Decides what sort of thing an edit changed, and so how its old text is looked for on other pages."""

from enum import Enum, auto

from rapidfuzz import distance

from pages.edits.edit import LONGEST_PHRASE, Change, Edit
from pages.statements import CONTACTS, Statement
from pages.terms import meanings_in
from pages.values import ValueKind
from pages.vocabulary import DEADLINE, PRICE, is_negation, is_placeholder, is_unspaced, names_a_language, topic_words
from pages.words import fold

TYPO_DISTANCE = 2  # letters
SHORTEST_SLIP = 6  # letters; in a shorter word, one letter makes another word
UPHEAVAL = 0.25  # the share of its passages from which a page was rewritten
LONGEST_ENTRY = 4  # terms of one entry in a list that runs on in a line

_MEASURES = (ValueKind.MONEY, ValueKind.NUMBER, ValueKind.DATE)  # words such as "cancelled" can replace these


class EditSort(Enum):
    VALUE = auto()
    LINK = auto()
    ITEM = auto()  # an item of a list or menu
    NAME = auto()  # a person, place or product gave way to another, or is now called otherwise
    # The old text of these is only stale in a copy of its sentence.
    BLANK = auto()  # "to be announced" was filled in
    PHRASE = auto()
    REWORDING = auto()  # grammar, a slip, or a word more or less: the old text is not wrong

    @property
    def needs_copy(self) -> bool:
        return self in (EditSort.BLANK, EditSort.PHRASE, EditSort.REWORDING)


def sort_of(edit: Edit) -> EditSort:
    old, new = edit.was, edit.now
    if edit.listing:
        return EditSort.ITEM
    if edit.change is Change.VALUE or (old.value and new.value):
        return EditSort.VALUE
    if edit.change is Change.LINK:
        return EditSort.LINK
    if not (old.part and new.part):
        return EditSort.PHRASE if _is_telling(edit, old if old.part else new) else EditSort.REWORDING
    if is_placeholder(old.part):
        return EditSort.REWORDING if is_placeholder(new.part) else EditSort.BLANK
    if _is_rewrite(edit):
        return EditSort.PHRASE
    if old.value and not any(term.value for term in new.terms):
        return EditSort.VALUE if len(new.terms) <= LONGEST_PHRASE and old.value.kind in _MEASURES else EditSort.PHRASE
    if _said(old) == _said(new) and not (old.is_name and _spelt(old) != _spelt(new)):
        return EditSort.REWORDING
    if old.is_name and (new.is_name or len(new.terms) == 1):
        return EditSort.NAME
    return EditSort.REWORDING if is_slip(edit, TYPO_DISTANCE) else EditSort.PHRASE


def is_stated_fact(edit: Edit) -> bool:
    """Says whether an edit is of a deadline, a price or a contact, which a person changes, however often it changes."""
    value = edit.was.value
    return bool(value and (value.kind in CONTACTS or not edit.was.label_words.isdisjoint((DEADLINE, PRICE))))


def is_language_switch(edit: Edit) -> bool:
    """Says whether an edit is of a link to another language, which only the pages that are translated have."""
    sides = (side for side in (edit.was, edit.now) if side.framed or side.context.links)
    return any(names_a_language(side.link_words or side.part, side.language or "en") for side in sides)


def keeps_part_of_name(edit: Edit) -> bool:
    """Says whether the old and new text share a word, as when something is renamed and not replaced."""
    return not set(_spelt(edit.was)).isdisjoint(_spelt(edit.now))


def is_slip(edit: Edit, letters: int) -> bool:
    """Says whether a long word changed by no more than so many letters."""
    old, new = fold(edit.was.part), fold(edit.now.part)
    changed = set(old.split()) - set(new.split())
    long = all(len(word) >= SHORTEST_SLIP and word.isalpha() and not is_unspaced(word) for word in changed)
    return long and distance.DamerauLevenshtein.distance(old, new, score_cutoff=letters) <= letters


def _is_telling(edit: Edit, words: Statement) -> bool:
    """Says whether words that were put in or taken out make the passage say something else."""
    start, end = words.span
    listed = any(mark in words.live[max(start - 2, 0) : end + 1] for mark in ",、・/|")
    is_entry = any(map(str.isalpha, words.part)) and _said(words) and len(words.terms) <= LONGEST_ENTRY
    if is_entry and (listed or words.framed):
        return True
    values = any(term.value and not term.value.is_year for term in words.terms)
    return is_negation(words.part) or (words is edit.now and (values or words.is_name))


def _is_rewrite(edit: Edit) -> bool:
    """Says whether a whole paragraph was replaced, or the main heading of a page that now has another subject."""
    old = edit.was
    if old.beside(1) != ((), ()):
        return False
    if old.context.markup.startswith("h1") and not old.framed:
        return edit.upheaval > UPHEAVAL and not keeps_part_of_name(edit)
    return len(old.terms) > LONGEST_PHRASE and not old.is_name


def _said(statement: Statement) -> frozenset[str]:
    return meanings_in(statement.terms) | {term.key for term in statement.terms if term.value}


def _spelt(name: Statement) -> list[str]:
    return [word.removesuffix("s") for term in name.terms if not term.value for word in topic_words(term.key)]
