"""Describes a place, which is one part of a page, and finds it again after the page has changed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Place:
    """A page's address, and what singles out one part of that page."""

    url: str
    select: str | None = None  # without it, the whole page
    near: str | None = None  # words of the line that is meant, or words around a `*` that stands for what is meant
