"""Puts the review pages together, and serves them in a thread."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from http import HTTPStatus
from threading import Thread
from typing import Any

from flask import Flask, Response, request
from flask.typing import ResponseReturnValue
from waitress import create_server, wasyncore
from waitress.trigger import trigger
from werkzeug.exceptions import HTTPException, ServiceUnavailable
from werkzeug.routing import IntegerConverter

from constraints.kinds import Kind, State
from monitor.app import Monitor
from monitor.cycle.reports.links import signing_secret
from monitor.cycle.reports.names import name_of
from monitor.cycle.reports.render import equip
from monitor.operations.actions import Rechecks
from monitor.system import i18n
from monitor.system.errors import SamepageError
from monitor.web import access
from monitor.web.access import under_public_path
from monitor.web.api import with_api
from monitor.web.forms import ID_DIGITS, back, here, is_fault, list_query, note, notice, reason_of, to_list
from monitor.web.views import (
    catalogs,
    constraints,
    findings,
    overview,
    pages,
    proposals,
    search,
    sources,
)
from pages.message import Message, say
from segmentation.record import field_title

log = logging.getLogger(__name__)

LARGEST_FORM = 1 << 18  # bytes
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",  # an owner's address holds the key
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Robots-Tag": "noindex, nofollow",
}
_SECTIONS = (access, overview, findings, proposals, constraints, search, pages, catalogs, sources)

THREADS = 8  # a recheck holds one while it fetches, and the other pages must still answer
STOP_SECONDS = 2  # how long requests that are under way get to finish


def create_app(monitor: Monitor) -> Flask:
    """Makes the Flask application of the review pages, with the API mounted inside it."""
    app = Flask(__package__)
    app.extensions.update(monitor=monitor, rechecks=Rechecks(monitor))
    app.config.update(
        MAX_CONTENT_LENGTH=LARGEST_FORM,
        PERMANENT_SESSION_LIFETIME=access.SESSION_LASTS,
        SESSION_REFRESH_EACH_REQUEST=False,
    )
    app.session_interface = access.SessionCookie()
    app.wsgi_app = under_public_path(with_api(app.wsgi_app, monitor), monitor)  # type: ignore[method-assign, assignment]
    app.url_map.converters["id"] = _Id
    app.url_map.merge_slashes = False  # its redirect would name the address behind the proxy

    equip(app.jinja_env, lambda: monitor.config.language, lambda: monitor.config.zone)
    app.jinja_env.globals.update(here=here, list_query=list_query, to_list=to_list, monitor=monitor)
    app.jinja_env.filters.update(number=_number, options=_options, field_title=field_title)
    _warm_up(app, monitor.config.language)

    for section in _SECTIONS:
        app.register_blueprint(section.blueprint)
    app.after_request(_protect)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(SamepageError, _user_error)
    return app


def _warm_up(app: Flask, language: str) -> None:
    """Loads the templates and Babel's data, so that the first visitor does not wait for them."""
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)
    i18n.relative(timedelta(), language)


class _Id(IntegerConverter):
    """An id in an address, no longer than SQLite can take."""

    regex = f"[0-9]{{1,{ID_DIGITS}}}"


def _number(value: float) -> str:
    """Writes a number with separators, which are the same in both languages."""
    return f"{value:,.10g}"


def _options(values: Iterable[str]) -> list[tuple[str, str | Message]]:
    """Pairs each value with what a drop-down list calls it."""
    return [(value, name_of(value) if isinstance(value, Kind | State) else value) for value in values]


def _protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _http_error(error: HTTPException) -> ResponseReturnValue:
    status = error.code or HTTPStatus.INTERNAL_SERVER_ERROR
    if status == HTTPStatus.NOT_FOUND:
        heading = say("There is nothing here")
        advice = say("The address may be wrong, or what it named may be older than the history that is kept.")
    elif status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        heading, advice = say("Something went wrong"), say("The log of Samepage says what happened.")
    else:
        heading, advice = say("That request was not understood"), say("Go back, reload the page and try again.")
    return notice(heading, advice, "alert"), status, error.get_headers()


def _user_error(error: SamepageError) -> ResponseReturnValue:
    if request.method == "POST" and not is_fault(error):
        note(reason_of(error), "bad")
        return back()
    log.error("%s", error)
    return _http_error(ServiceUnavailable())


@contextmanager
def serve(monitor: Monitor, listen: str) -> Iterator[None]:
    """Serves the review pages until the context ends."""
    signing_secret(monitor.store)  # made now, so that trouble with it stops the start and not each request
    app = create_app(monitor)
    sockets: dict[int, Any] = {}
    try:
        server = create_server(
            app, sockets, listen=listen, threads=THREADS, ident="Samepage", max_request_body_size=LARGEST_FORM,
            asyncore_use_poll=True,  # select() fails on descriptors above 1023, which a large crawl can reach
        )  # fmt: skip
    except (OSError, ValueError, OverflowError) as error:
        wasyncore.close_all(sockets)
        reason = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
        raise SamepageError(f"The review pages cannot listen on {listen}: {reason}. See [web] listen.") from None
    stop = trigger(sockets)
    thread = Thread(target=server.run, name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown(timeout=STOP_SECONDS)
        # The server's loop ends when it has no sockets, and only its own thread may close them.
        stop.pull_trigger(lambda: wasyncore.close_all(sockets))
        thread.join(STOP_SECONDS)
