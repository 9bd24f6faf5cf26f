"""An edit, as plain data that outlives the two versions which it was found between."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from pages.edits.mention import Mention
from pages.edits.setting import Setting, setting_of
from pages.edits.terms import Term, terms_of
from pages.edits.vocabulary import is_generic, is_name, meaning
from pages.elements import Span
from pages.values import Value, ValueKind, link_value


class Change(StrEnum):
    VALUE = "value"  # one value for another
    WORDS = "words"  # a name, phrase or sentence was replaced, put in or taken out
    LINK = "link"  # a link kept its words and got a new target
    ADDED = "added"  # an item of a list or menu
    REMOVED = "removed"


@dataclass(frozen=True)
class Excerpt:
    """A passage, and the stretch of it that the edit is about."""

    text: str
    live: str  # with spaces in place of what is struck out
    span: Span
    language: str = ""
    href: str | None = None  # a link's target as the page writes it
    target: str | None = None  # the same, absolute

    @classmethod
    def of(cls, mention: Mention, href: str | None = None, target: str | None = None) -> "Excerpt":
        passage = mention.passage
        return cls(passage.text, passage.live, mention.span, passage.page.language, href, target)

    @cached_property
    def part(self) -> str:
        return " ".join(self.live[slice(*self.span)].split())

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Those of the part, with values read as the whole passage has them."""
        start, end = self.span
        whole = tuple(term for term in terms_of(self.live, self.language) if start <= term.start and term.end <= end)
        if whole and (whole[0].start, whole[-1].end) == self.span:
            return whole
        return terms_of(self.part, self.language)

    @property
    def value(self) -> Value | None:
        """If the part is one value."""
        terms = self.terms
        return terms[0].value if len(terms) == 1 else None

    @property
    def mailbox(self) -> Value | None:
        """If the part is an e-mail address, or a link to one."""
        value = link_value(self.href) if self.href else self.value
        return value if value and value.kind is ValueKind.EMAIL else None

    @property
    def is_name(self) -> bool:
        """One word that opens a sentence has its capital anyway."""
        before, after = self.beside(1)
        opens = not before or any(mark in self.live[before[0].end : self.span[0]] for mark in ".!?")
        runs_on = bool(after) and self.live[after[0].start].islower() and self.live[self.span[1]].isspace()
        return is_name(self.part) and not (len(self.terms) == 1 and opens and runs_on and self.part.istitle())

    def beside(self, count: int) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """So many terms before the part, and so many after it."""
        terms = terms_of(self.live, self.language)
        first = bisect_right(terms, self.span[0], key=lambda term: term.end)
        last = bisect_left(terms, self.span[1], key=lambda term: term.start)
        return terms[max(first - count, 0) : first], terms[last : last + count]

    def same(self, other: "Excerpt") -> bool:
        """Whether both parts say the same, in whatever spelling."""
        if self.target or other.target:
            return self.target == other.target
        mine, theirs = self.terms, other.terms
        return len(mine) == len(theirs) and all(map(Term.same, mine, theirs))

    @cached_property
    def key(self) -> str:
        """Shared by its spellings."""
        return self.target or " ".join(term.value.exact if term.value else term.key for term in self.terms)


@dataclass(frozen=True, slots=True)
class Listing:
    """The list that an item was added to or removed from, as it was without that item."""

    before: tuple[str, ...]  # the items before it, folded, nearest first
    after: tuple[str, ...]
    size: int  # items in the whole list
    marked_up: bool  # as a list, table or menu, not merely lines that follow each other


@dataclass(frozen=True, slots=True)
class Edit:
    change: Change
    url: str
    was: Excerpt  # for an added item, the empty stretch where it now stands
    now: Excerpt  # for a removed item, likewise
    setting: Setting
    lost: frozenset[str] = frozenset()  # words beside it that were replaced along with it
    unlinked: frozenset[str] = frozenset()  # the targets of links beside it that were replaced too
    listing: Listing | None = None
    link_words: str = ""  # or the description of its picture

    @property
    def fact(self) -> tuple[str, str]:
        """Equal for the same change on any page."""
        return self.was.key, self.now.key


def replacement(change: Change, old: Mention, new: Mention) -> Edit:
    before, after = (setting_of(side, change is Change.LINK) for side in (old, new))
    kept = before.kept_in(after)
    gone = (before.near | before.name | (frozenset() if before.framed else before.heading)) - kept.words
    lost = frozenset(word for word in gone if ":" not in word and not is_generic(meaning(word)))
    unlinked = before.leads_to - after.leads_to if change is not Change.LINK else frozenset()
    return Edit(change, new.passage.page.url, Excerpt.of(old), Excerpt.of(new), kept, lost, unlinked)
