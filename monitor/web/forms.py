"""Does what all views need: it reads a request's query and form, pages a list, and answers a form with a note."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from urllib.parse import parse_qsl, quote, urlencode

from flask import abort, current_app, flash, redirect, render_template, request, url_for
from sqlalchemy.exc import DBAPIError
from werkzeug import Response

from monitor.app import Monitor
from monitor.system.errors import SamepageError
from monitor.system.i18n import translate
from pages.message import Message, say, say_count, verbatim

PER_PAGE = 25
ID_DIGITS = 18  # SQLite refuses longer numbers
LONGEST_NOTE = 300  # characters; notes travel in the cookie, which holds 4 KB
MOST_REASONS = 2  # reasons that a bulk action gives for the rows that it left out; they travel in the cookie too


@dataclass(frozen=True, slots=True)
class Paging:
    """The part of a long list that one page shows."""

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
    """Returns the part of a list that was asked for, or the nearest one, since deciding about rows shortens a list."""
    return Paging(max(1, min(request.args.get("page", 1, int), ceil(total / size))), total, size)


def ticked_ids() -> list[int]:
    return as_ids(request.form.getlist("id"))


def as_ids(texts: list[str]) -> list[int]:
    if not all(text.isdecimal() and len(text) <= ID_DIGITS for text in texts):
        abort(400)
    return [int(text) for text in texts]


def here(**changes: object) -> str:
    """Returns this page's address with some of its query changed. A change to None drops that parameter."""
    query = {name: value for name, value in {**request.args.to_dict(), **changes}.items() if value not in (None, "")}
    return quote(request.root_path + request.path) + f"?{urlencode(query)}" * bool(query)


def list_query() -> str | None:
    """Returns the query of the list that the visitor is on or came from. Links pass it on as `list`."""
    is_on_list = not request.view_args
    return (urlencode(request.args) if is_on_list else request.args.get("list")) or None


def list_filters() -> dict[str, str]:
    return dict(parse_qsl(list_query() or ""))


def to_list(endpoint: str, **defaults: str) -> str:
    """Returns the address of the list that the visitor came from, with its filters."""
    query = urlencode(defaults | list_filters())
    return url_for(endpoint) + f"?{query}" * bool(query)


def note(message: Message, tone: str = "good", undo: Mapping[str, Sequence[str | int]] | None = None) -> None:
    """Shows a message once, at the top of the next page. `undo` holds the fields of a form that takes it back."""
    text = translate(message, current_monitor().config.language)
    shown = {"text": text if len(text) <= LONGEST_NOTE else f"{text[:LONGEST_NOTE]}…", "undo": undo}
    flash(shown, tone)  # type: ignore[arg-type]


def notice(heading: Message, advice: Message, symbol: str = "lock") -> str:
    """Renders a page that has one thing to say, under the icon of that name."""
    return render_template("notice.html", heading=heading, advice=advice, symbol=symbol)


def reason_of(error: SamepageError) -> Message:
    """Returns what an error says as a Message, which can be translated if the error was raised with one."""
    return error.args[0] if isinstance(error.args[0], Message) else verbatim(error)


def act_on_each(ids: Sequence[int], act: Callable[[int], object]) -> list[int]:
    """Acts on each id, and notes why it failed on some. Returns the ids that it succeeded on."""
    if not ids:
        note(say("Tick at least one first."), "warn")
    done, reasons = [], []
    for each in dict.fromkeys(ids):
        try:
            act(each)
            done.append(each)
        except SamepageError as error:
            if is_fault(error):
                raise
            reasons.append(reason_of(error))
    for reason in reasons[:MOST_REASONS]:
        note(reason, "bad")
    if more := len(reasons[MOST_REASONS:]):
        note(say_count("{count} more was left as it is.", "{count} more were left as they are.", more), "bad")
    return done


def back() -> Response:
    """Redirects to the page that the form was on. Where to return is never taken from the request."""
    return redirect(here(), 303)


def is_fault(error: SamepageError) -> bool:
    """Says whether an error is a failure of the database, and not a request for something impossible."""
    return isinstance(error.__cause__, DBAPIError)


@contextmanager
def or_not_found() -> Iterator[None]:
    """Answers 404 if what the address names cannot be found."""
    try:
        yield
    except SamepageError as error:
        if is_fault(error):
            raise
        abort(404)
