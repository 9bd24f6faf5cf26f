"""A record: one item of a list."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pages.message import Message, say


@dataclass(frozen=True, slots=True)
class Record:
    title: str
    text: str  # all of it that a visitor sees
    detail: str | None = None  # the absolute address that it links to
    price: str | None = None  # the price charged, as the page shows it
    amount: float | None = None  # that price, or the low end of its range, for sorting and plots
    fields: dict[str, str] = field(default_factory=dict)  # the others, in page order


class Difference(NamedTuple):
    name: Message | str  # a field's name comes from the page
    old: str  # empty if there was none
    new: str


def differences(old: Record, new: Record) -> list[Difference]:
    """What a reader would call changed between two versions of a record."""
    pairs = [Difference(say("Link"), old.detail or "", new.detail or "")]
    # Fields are named by comparing all records of a list, so they can shift while this one's text stays.
    if old.text != new.text:
        before, after = set(old.fields.values()), set(new.fields.values())
        names = [name for name, text in new.fields.items() if text not in before]
        names += [name for name, text in old.fields.items() if text not in after and name not in names]
        pairs[:0] = [
            Difference(say("Title"), old.title, new.title),
            Difference(say("Price"), old.price or "", new.price or ""),
            *(Difference(name, old.fields.get(name, ""), new.fields.get(name, "")) for name in names),
        ]
    changed = [pair for pair in pairs if pair.old != pair.new]
    return changed or [Difference(say("Text"), old.text, new.text)] * (old.text != new.text)
