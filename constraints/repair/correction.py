"""Defines one correction of a page: what to write in its source, and what a visitor must then see."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pages.message import Message
from pages.page import Element, Span


class Unrepairable(Exception):
    def __init__(self, reason: Message) -> None:
        super().__init__(str(reason))
        self.reason = reason


class Splice(NamedTuple):
    """Text in place of a span."""

    span: Span
    text: str


@dataclass(slots=True)
class Correction:
    markup: list[Splice] = field(default_factory=list)  # in the source
    visible: list[Splice] = field(default_factory=list)  # in the page's text
    attributes: dict[tuple[Element, str], str] = field(default_factory=dict)  # the value that each must then have
    removed: list[Element] = field(default_factory=list)
    added: list[str] = field(default_factory=list)  # the tags of new elements


def spliced(text: str, splices: list[Splice], offset: int = 0) -> str:
    """Applies splices to a text. Their spans count from a point `offset` characters before the text's start."""
    parts, at = [], 0
    for (start, end), new in sorted(splices, key=lambda splice: splice.span):
        parts += [text[at : start - offset], new]
        at = end - offset
    return "".join(parts) + text[at:]
