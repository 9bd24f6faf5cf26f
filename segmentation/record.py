"""Defines a record, which is one item of a list, compares its versions, and recognises it in a later list."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pages.message import Message, say
from pages.urls import normalised
from pages.values import Value, ValueKind, find_values
from pages.words import fold
from segmentation import tuning

DAYS_IN = {"second": 1 / 86400, "minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365 / 12, "year": 365}
_OWN_NAMES = {
    name.template: name
    for name in (
        say("address"),
        say("date"),
        say("description"),
        say("details"),
        say("duration"),
        say("email"),
        say("location"),
        say("other price"),
        say("phone"),
        say("time"),
        say("version"),
        say("was"),
    )
}


@dataclass(frozen=True, slots=True)
class Record:
    """One item of a list."""

    title: str
    text: str  # all of it that a visitor sees
    detail: str | None = None  # the absolute address that it links to
    price: str | None = None  # the price charged, as the page shows it
    amount: float | None = None  # that price, or the low end of its range, for sorting and plots
    fields: dict[str, str] = field(default_factory=dict)  # the other fields, in page order


class Difference(NamedTuple):
    """A field whose text differs between two versions of a record."""

    name: Message | str  # a field's name comes from the page
    old: str  # empty if there was none
    new: str


def field_title(name: str) -> Message | str:
    """Returns a field's name for display. Names that Samepage gives are translated; those from the page are not."""
    return _OWN_NAMES.get(name, name)


def differences(old: Record, new: Record) -> list[Difference]:
    """Lists what a reader would call changed between two versions of a record."""
    pairs = [Difference(say("Link"), old.detail or "", new.detail or "")]
    # Fields are named by comparing all records of a list, so they can shift while this one's text stays.
    if old.text != new.text:
        before, after = set(old.fields.values()), set(new.fields.values())
        names = [name for name, text in new.fields.items() if text not in before]
        names += [name for name, text in old.fields.items() if text not in after and name not in names]
        pairs[:0] = [
            Difference(say("Title"), old.title, new.title),
            Difference(say("Price"), old.price or "", new.price or ""),
            *(Difference(field_title(name), old.fields.get(name, ""), new.fields.get(name, "")) for name in names),
        ]
    changed = [pair for pair in pairs if pair.old != pair.new]
    return changed or [Difference(say("Text"), old.text, new.text)] * (old.text != new.text)


def sort_keys(texts: Iterable[str]) -> dict[str, tuple[str, tuple[float, ...], str]]:
    """Returns keys that sort the texts of a column by their first value: 5 weeks before 10, and dates by date."""
    values = {text: next(iter(find_values(text)), None) for text in texts}
    # The column's other dates, such as 25/12, say which way round to read 01/05.
    orders = {_order_of_parts(value) for value in values.values() if value and not value.ambiguous}
    keys = {}
    for text, value in values.items():
        if value and value.ambiguous and _order_of_parts(value) not in orders:
            value = next((other for other in value.others if _order_of_parts(other) in orders), value)
        prefix = text if not value else "" if value.kind is ValueKind.DATE else text[: value.start]
        keys[text] = fold(prefix), _magnitude(value) if value else (), fold(text)
    return keys


def _order_of_parts(value: Value) -> tuple[str, ...]:
    return tuple(part.name for part in value.fields) if value.written("month").isdigit() else ()


def _magnitude(value: Value) -> tuple[float, ...]:
    if value.amount is not None:
        return (float(value.amount) * DAYS_IN.get(value.unit, 1),)
    return tuple(part or 0 for part in (value.year, value.month, value.day, value.hour, value.minute))


def detail_address(record: Record) -> str | None:
    """Returns the normalised address of a record's detail page."""
    return record.detail and normalised(record.detail)


def identity_of(record: Record) -> tuple[str | None, str]:
    """Returns a key that is the same for two records if they are one item that is listed twice."""
    return (_address_with_fragment(record), record.title) if record.detail else (None, record.text)


def identify(known: Mapping[str, Record], found: Sequence[Record]) -> dict[int, str]:
    """Maps the index of each `found` record that is also a `known` one to its key, trying the surest match first."""
    keys: dict[int, str] = {}
    left = dict(known)
    for identity in (identity_of, _address_with_fragment, attrgetter("text"), attrgetter("title")):
        waiting: dict[Hashable, deque[str]] = defaultdict(deque)
        for key, record in left.items():
            waiting[identity(record)].append(key)
        for index, record in enumerate(found):
            if index not in keys and (mark := identity(record)) and waiting[mark]:
                keys[index] = waiting[mark].popleft()
                del left[keys[index]]
    unlinked = {index: record for index, record in enumerate(found) if index not in keys and not record.detail}
    return keys | _renamed(left, unlinked) if 0 < len(unlinked) <= tuning.MOST_RENAMED else keys


def _renamed(left: Mapping[str, Record], unlinked: Mapping[int, Record]) -> dict[int, str]:
    """Matches records that have no link, and whose title changed, to known records with nearly the same text."""
    keys = {}
    texts = {key: record.text for key, record in left.items() if not record.detail}
    for index, record in unlinked.items():
        if best := process.extractOne(record.text, texts, scorer=fuzz.ratio, score_cutoff=tuning.LIKE_RECORD):
            keys[index] = best[2]
            del texts[best[2]]
    return keys


def _address_with_fragment(record: Record) -> str | None:
    return record.detail and f"{detail_address(record)}#{record.detail.partition('#')[2]}"
