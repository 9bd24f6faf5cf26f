"""Defines an edit, as plain data that outlives the two versions of the page in which it was found."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from pages.statements import Statement
from pages.terms import meanings_in
from pages.vocabulary import telling

ALIKE_ANYWHERE = 80  # the likeness, out of 100, from which two passages count as one that was edited and moved
REACH = 40  # passages compared with each changed one, so that a rewritten page costs in step with its length
LONGEST_PHRASE = 8  # terms; a passage up to this long is one name or label, however much of it changes
LIST_REACH = 8  # items on each side by which a list is known again
LONGEST_ITEM = 100  # characters of a line that is an item of a list without being marked up as one
LONGEST_ENTRY = 16  # passages in one row or card; more are a section


class Change(StrEnum):
    VALUE = "value"  # one value for another
    WORDS = "words"  # a name, phrase or sentence was replaced, put in or taken out
    LINK = "link"  # a link kept its words and got a new target
    ADDED = "added"  # an item of a list or menu
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Listing:
    """The list that an item was added to or removed from, as it was without that item."""

    before: tuple[str, ...]  # the items before it, folded, nearest first
    after: tuple[str, ...]
    size: int  # items in the whole list
    marked_up: bool  # as a list, table or menu, not merely lines that follow each other


@dataclass(frozen=True)
class Edit:
    change: Change
    was: Statement  # for an added item, an empty statement in the item's context
    now: Statement  # for a removed item, an empty statement in the item's context
    listing: Listing | None = None
    upheaval: float = 0  # the share of the page's passages that changed along with it
    nearby: tuple[tuple[str, str], ...] = ()  # the new and the old key of the values that changed just around it

    @property
    def url(self) -> str:
        return self.now.url

    @property
    def fact(self) -> tuple[str, str]:
        """The keys of the old and the new statement, which are equal for the same change on any page."""
        return self.was.key, self.now.key

    @cached_property
    def lost(self) -> frozenset[str]:
        """The meanings beside the old text that went with it, as when one entry of a list gives way to another."""
        was = self.was
        said = was.near_words | was.heading_words
        if not was.value and was.is_name:  # a person's affiliation goes with them, and says nothing of the role
            said -= meanings_in(was.sentence[1]) if was.live.startswith((",", " ("), was.span[1]) else frozenset()
        return telling(said) - self.now.all_words

    @property
    def unlinked(self) -> frozenset[str]:
        """The targets of the links beside the old text that went with it."""
        return frozenset(() if self.was.href else self.was.context.links).difference(self.now.context.links)
