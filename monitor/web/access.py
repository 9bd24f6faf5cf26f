"""Decides who may see and do what: the hosts and path that are answered, sign-in, mailed links and tokens."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from hmac import compare_digest
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Blueprint, Flask, g, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from itsdangerous import URLSafeTimedSerializer
from xxhash import xxh32_hexdigest

from monitor.app import Monitor
from monitor.config import Config
from monitor.config.fields import secret
from monitor.cycle.reports.links import base_url, is_wildcard, read_key, signing_secret
from monitor.cycle.reports.recipients import recipient_at
from monitor.cycle.reports.render import render_link
from monitor.store.access import add_renewal, add_sign_out, is_signed_out, renewed_findings
from monitor.store.findings import get_finding
from monitor.store.outbox import Channel, enqueue
from monitor.web.forms import current_monitor, notice, or_not_found
from pages.message import say

SESSION_LASTS = timedelta(days=30)

# These tell a stranger nothing or check a token of their own, and probes call them by any name of the machine.
FOR_MACHINES = frozenset({"overview.healthz", "overview.metrics"})
FOR_ANYONE = frozenset({"static", "access.sign_in"})
# The link in a mail opens these, for its own finding.
FOR_OWNERS = frozenset({"findings.show", "findings.handle", "findings.repair"})
FOR_EXPIRED_LINKS = frozenset({"access.renew"})

blueprint = Blueprint("access", __name__)
# Whoever holds an old link can ask, so within this time a mailbox gets one mail for a finding, and few in all.
RENEWAL_WINDOW = timedelta(hours=1)
MOST_RENEWALS = 5


def under_public_path(app: WSGIApplication, monitor: Monitor) -> WSGIApplication:
    """Puts the path of `public_url` into all links, whether or not the proxy takes it off requests.

    No X-Forwarded header is believed: the config says all that there is to know.
    """

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not monitor.config.web:  # a reload took it away
            start_response("404 Not Found", [("Content-Length", "0")])
            return []
        # WSGI gives paths as bytes spelt in Latin-1.
        prefix = unquote(urlsplit(base_url(monitor.config)).path, "latin-1").rstrip("/")
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(f"{prefix}/"):
            path = path.removeprefix(prefix)
        return app({**environ, "SCRIPT_NAME": prefix, "PATH_INFO": path or "/"}, start_response)

    return mounted


def is_our_host(config: Config, header: str) -> bool:
    """Says whether a request names this server. The owner of another name could otherwise read these pages."""
    listening = config.web.listen.rpartition(":")[0].lower() if config.web else ""
    try:
        host = urlsplit(f"//{header}").hostname or ""
        if host in ("localhost", listening.strip("[]"), urlsplit(base_url(config)).hostname):
            return True
        return ip_address(host).is_loopback or is_wildcard(listening)
    except ValueError:
        return False


def has_token(variable: str) -> bool:
    """Says whether the request bears the token in that environment variable. Raises SamepageError if that is unset."""
    expected = secret(variable).strip().encode()
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return bool(expected) and scheme.lower() == "bearer" and compare_digest(token.strip().encode("latin-1"), expected)


@blueprint.before_app_request
def guard() -> ResponseReturnValue | None:
    """Refuses a request that names another host, comes from nobody known, or posts a form that is not ours."""
    if request.endpoint in FOR_MACHINES:
        return None
    if not is_our_host(current_monitor().config, request.headers.get("Host", "")):
        advice = say("If this is the right address, set public_url to it under [web] in the config.")
        return notice(say("Samepage does not answer to this address"), advice), 400
    if request.endpoint in FOR_ANYONE:
        return None
    if refusal := _identify():
        return refusal
    if request.method not in ("GET", "HEAD") and not _form_is_ours():
        advice = say(
            "The form was out of date, or came from another site. Go back, reload the page and try again. "
            "Cookies must be allowed."
        )
        return notice(say("Nothing was changed"), advice), 403
    return None


def _identify() -> ResponseReturnValue | None:
    """Sets `g.who`, and either `g.signed_in` or `g.key` and `g.recipient`. Returns a refusal if it cannot."""
    if request.endpoint not in FOR_EXPIRED_LINKS and _is_signed_in():
        g.who, g.signed_in = session["who"], True
        return None
    key = request.args.get("key", "")
    if not key or request.endpoint not in FOR_OWNERS | FOR_EXPIRED_LINKS:
        return render_template("sign_in.html"), 403
    grant = read_key(current_monitor(), key)
    recipient = grant and recipient_at(current_monitor().config, Channel.MAIL, grant.who)
    if not grant or not recipient or grant.finding != (request.view_args or {})["finding_id"]:
        advice = say(
            "It may have been cut short, or withdrawn. Try the link in your newest mail from Samepage, "
            "or ask whoever runs it."
        )
        return notice(say("This link is not valid"), advice), 403
    g.who, g.key, g.recipient = grant.who, key, recipient
    if grant.expired and request.endpoint not in FOR_EXPIRED_LINKS:
        return render_template("expired.html", finding_id=grant.finding), 403
    return None


def _is_signed_in() -> bool:
    monitor = current_monitor()
    if "id" not in session or session["until"] <= monitor.now().timestamp():
        return False
    with monitor.store.read() as db:
        return not is_signed_out(db, session["id"])


def _form_is_ours() -> bool:
    return "csrf" in session and compare_digest(request.form.get("csrf", "").encode(), session["csrf"].encode())


@blueprint.app_template_global()
def csrf_token() -> str:
    token: str = session.setdefault("csrf", secrets.token_urlsafe())
    return token


@blueprint.app_url_defaults
def keep_key(endpoint: str, values: dict[str, Any]) -> None:
    """Puts an owner's key into each link to the finding's own pages, since an owner has no session."""
    if "key" in g and endpoint in FOR_OWNERS | FOR_EXPIRED_LINKS:
        values.setdefault("key", g.key)


@blueprint.get("/sign-in")
def sign_in() -> ResponseReturnValue:
    """Starts a session for the holder of a sign-in link."""
    grant = read_key(current_monitor(), request.args.get("key", ""))
    if not grant or grant.finding is not None or grant.expired:
        problem = say("That sign-in link has expired or is not valid.") if "key" in request.args else None
        return render_template("sign_in.html", problem=problem), 403
    session.clear()
    session.permanent = True
    until = current_monitor().now() + SESSION_LASTS
    session.update(id=secrets.token_urlsafe(), who=grant.who, until=until.timestamp())
    return redirect(url_for("overview.show"), 303)


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    """Ends the session on the server too, so that a copy of its cookie is worthless."""
    monitor = current_monitor()
    with monitor.store.write() as db:
        add_sign_out(db, session["id"], monitor.now() + SESSION_LASTS, monitor.now())
    session.clear()
    return redirect(url_for("access.sign_in"), 303)


@blueprint.post("/findings/<id:finding_id>/new-link")
def renew(finding_id: int) -> ResponseReturnValue:
    """Mails a new link in place of an expired one, to the address that the old one was made for."""
    monitor, recipient = current_monitor(), g.recipient
    later = {"Retry-After": str(RENEWAL_WINDOW.seconds)}
    with monitor.store.write() as db:
        recent = renewed_findings(db, recipient.key, monitor.now() - RENEWAL_WINDOW)
        if finding_id in recent:
            advice = say(
                "A new link was already mailed to {address}. If it has not come, try again in an hour.", address=g.who
            )
            return notice(say("Look in your mail"), advice, "mail"), 429, later
        if len(recent) >= MOST_RENEWALS:
            advice = say(
                "A mailbox gets at most {most} new links in an hour, and {address} has had them. Try again later.",
                most=MOST_RENEWALS,
                address=g.who,
            )
            return notice(say("No link was sent"), advice, "mail"), 429, later
        with or_not_found():
            letter = render_link(monitor, get_finding(db, finding_id), recipient)
        enqueue(db, recipient.channel, recipient.address, letter, monitor.now())
        add_renewal(db, recipient.key, finding_id, monitor.now())
    monitor.wakeups.put(0)
    return notice(say("Look in your mail"), say("A new link is on its way to {address}.", address=g.who), "mail")


class SessionCookie(SecureCookieSessionInterface):
    """Flask's signed cookie, changed to follow the secret and the config as they are at each request."""

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer | None:
        app.secret_key = signing_secret(current_monitor().store)
        return super().get_signing_serializer(app)

    def get_cookie_name(self, app: Flask) -> str:
        # Browsers share cookies between the ports of a host, where two installations would sign each other out.
        return f"samepage-{xxh32_hexdigest(base_url(current_monitor().config).encode())}"

    def get_cookie_path(self, app: Flask) -> str:
        return urlsplit(base_url(current_monitor().config)).path.rstrip("/") or "/"

    def get_cookie_secure(self, app: Flask) -> bool:
        return base_url(current_monitor().config).startswith("https:")

    def get_cookie_samesite(self, app: Flask) -> str:
        return "Lax"
