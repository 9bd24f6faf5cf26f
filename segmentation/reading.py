"""Defines the plain data that is stored of a list page and its detail pages."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum, StrEnum
from typing import NamedTuple

from constraints.findings import Quote
from pages.page import Span
from pages.words import fold, words
from segmentation.record import Record


class ListLayout(NamedTuple):
    """Where a list sits in a page's markup. It identifies the list on following pages and in later versions."""

    path: str  # the tags of the blocks around an anchor
    level: int  # how many of those blocks hold several records


class PriceRole(IntEnum):
    """What an amount of money stands for. The role likeliest to be the price charged comes first."""

    PLAIN = 0
    SECOND = 1  # the price only if there is no plain one: by the unit, for members, in a sentence, or zero
    FORMER = 2  # the price before a reduction
    EXTRA = 3  # never the price: a saving, a delivery charge


@dataclass(frozen=True, slots=True)
class Price:
    """An amount of money, or a range, as a page shows it."""

    text: str  # as the page shows it
    span: Span = field(compare=False)  # in the page's text
    low: Decimal
    high: Decimal | None  # equal to `low` unless it is a range; None for "from $10"
    currency: str = ""
    role: PriceRole = PriceRole.PLAIN
    taxed: bool | None = None  # whether it includes tax, if a label says so
    ambiguous: bool = False

    @property
    def is_set(self) -> bool:
        """Whether the price says what something costs. "Free" does, and "$0.00" does not."""
        return bool(self.low) or self.role is PriceRole.PLAIN


class Aspect(StrEnum):
    """What a record and its detail page can disagree about."""

    PRICE = "price"
    TITLE = "title"
    DATE = "date"
    AVAILABILITY = "availability"
    LINK = "link"  # whether the detail page exists


@dataclass(frozen=True, slots=True)
class RecordClaims:
    """What a record claims, so that its detail page can be checked without the list. Each quote marks its claim."""

    title: Quote
    prices: tuple[tuple[Quote, Price], ...] = ()  # with tax and without
    dates: tuple[Quote, ...] = ()
    availability: Quote | None = None
    language: str = ""

    @property
    def stated(self) -> list[list[str]]:
        """The texts of the record's claims, without their places."""
        quotes = (self.title, *(said for said, _ in self.prices), *self.dates, self.availability)
        return [said.marked for said in quotes if said]


@dataclass(frozen=True, slots=True)
class ClaimVerdict:
    """The result of checking one claim of a record against the record's detail page."""

    aspect: Aspect
    agrees: bool
    listed: Quote  # either quote has `was` if it changed since the two last agreed
    detailed: Quote
    ratio: float | None = None  # the list's price divided by the detail page's
    label: str = ""  # the words that may make the detail page's amount something other than the price

    @property
    def agreements(self) -> set[str]:
        """The keys under which an agreement is counted: its aspect, and its aspect with its label."""
        return {self.aspect.value, self.labelled_aspect} if self.repeats else set()

    @property
    def labelled_aspect(self) -> str:
        return "-".join([self.aspect, *self.label.split()])

    @property
    def repeats(self) -> bool:
        """Whether the list copies what the page says. Two titles can agree though one is not a copy of the other."""
        if self.aspect is not Aspect.TITLE or not self.agrees:
            return self.agrees
        listed = self.listed.marked[0]
        return is_cut(listed) or words(listed) == words(self.detailed.marked[0])

    @property
    def once_agreed(self) -> bool:
        return bool(self.listed.was or self.detailed.was)


@dataclass(frozen=True, slots=True)
class ListReading:
    """What was read from one version of a list page."""

    entries: tuple[tuple[Record, RecordClaims], ...] = ()
    layout: ListLayout | None = None  # where its list is, or last was
    following: str | None = None  # the address of the list's next page

    @property
    def records(self) -> list[Record]:
        return [record for record, _ in self.entries]


def is_cut(title: str) -> bool:
    """Says whether a title ends with an ellipsis, so that the list has cut it short."""
    return title.endswith(("…", ".."))


def letters_and_digits(text: str) -> str:
    """Returns a text without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, fold(text)))
