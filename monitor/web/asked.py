"""Reads what a request asks for, and answers a form."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from urllib.parse import quote, urlencode

from flask import abort, current_app, flash, redirect, request
from sqlalchemy.exc import DBAPIError
from werkzeug import Response

from monitor.app import Monitor
from monitor.errors import SamepageError
from monitor.i18n import translate
from pages.message import Message

PER_PAGE = 25
ID_DIGITS = 18  # SQLite refuses longer numbers
LONGEST_NOTE = 300  # characters; notes travel in the cookie, which holds 4 KB


@dataclass(frozen=True, slots=True)
class Paging:
    number: int
    total: int
    size: int

    @property
    def last(self) -> int:
        return max(1, ceil(self.total / self.size))

    @property
    def start(self) -> int:
        return (self.number - 1) * self.size

    @property
    def end(self) -> int:
        return min(self.start + self.size, self.total)


def current_monitor() -> Monitor:
    monitor: Monitor = current_app.extensions["monitor"]
    return monitor


def paging(total: int, size: int = PER_PAGE) -> Paging:
    """The page asked for, or the nearest that there is: deciding about rows shortens a list."""
    return Paging(max(1, min(request.args.get("page", 1, int), ceil(total / size))), total, size)


def ticked_ids() -> list[int]:
    return as_ids(request.form.getlist("id"))


def as_ids(texts: list[str]) -> list[int]:
    if not all(text.isdecimal() and len(text) <= ID_DIGITS for text in texts):
        abort(400)
    return [int(text) for text in texts]


def here(**changes: object) -> str:
    """This page's address with some of its query changed. A change to None drops that part."""
    query = {name: value for name, value in {**request.args.to_dict(), **changes}.items() if value not in (None, "")}
    return quote(request.root_path + request.path) + f"?{urlencode(query)}" * bool(query)


def note(message: Message | str, tone: str = "good") -> None:
    """Shown once, at the top of the next page."""
    text = translate(message, current_monitor().config.language) if isinstance(message, Message) else message
    flash(text if len(text) <= LONGEST_NOTE else f"{text[:LONGEST_NOTE]}…", tone)


def back() -> Response:
    """Every form is sent to its own page, so where to return is never taken from the request."""
    return redirect(here(), 303)


def is_fault(error: SamepageError) -> bool:
    """Whether the database failed, as against the request asking for something that cannot be."""
    return isinstance(error.__cause__, DBAPIError)


@contextmanager
def or_not_found() -> Iterator[None]:
    """Around looking up what the address names."""
    try:
        yield
    except SamepageError as error:
        if is_fault(error):
            raise
        abort(404)
