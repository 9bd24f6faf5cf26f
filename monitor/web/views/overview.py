"""Shows people and other monitors whether the sites are consistent, and whether Samepage itself is well."""

import logging
from collections.abc import Iterator
from datetime import datetime, time, timedelta

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import Connection

from constraints.kinds import ALARMS, Kind
from monitor.app import Monitor
from monitor.operations.actions import request_check
from monitor.operations.status import Status, render_metrics, status
from monitor.store.findings import Happening, count_events, load_findings, matching
from monitor.store.pages import failed_counts, failed_pages
from monitor.store.proposals import count_proposals, site_pairs
from monitor.system.errors import SamepageError
from monitor.web import plots
from monitor.web.access import has_token
from monitor.web.forms import back, current_monitor, note, paging
from pages.message import Message, say, say_count

DAYS_PLOTTED = 30
FINDINGS_SHOWN = 3
PAIRS_LISTED = 50

blueprint = Blueprint("overview", __name__)
log = logging.getLogger(__name__)


@blueprint.get("/")
def show() -> str:
    """Shows the overview: the most important findings, the plots, and the state of each site."""
    monitor = current_monitor()
    standing = status(monitor)
    part = paging(len(standing.sites))
    with monitor.store.read() as db:
        pairs = [pair for pair in site_pairs(db) if all(map(monitor.config.site_named, pair[:2]))]
        return render_template(
            "overview.html",
            status=standing,
            alarms=sum(standing.findings[kind] for kind in ALARMS),
            # Sites in trouble come first, so that none hides on a later part of the list.
            sites=sorted(standing.sites, key=lambda site: not (site.error or site.overdue))[part.start : part.end],
            gaps=list(_gaps(standing, db)),
            paging=part,
            findings=load_findings(db, *matching(set(Kind) - {Kind.UNCHECKED}), limit=FINDINGS_SHOWN),
            proposals=count_proposals(db),
            activity=plots.bars(_days(monitor, db)),
            repeats=plots.arcs(pairs),
            pairs=pairs[:PAIRS_LISTED],
        )


@blueprint.post("/")
def check_now() -> ResponseReturnValue:
    request_check(current_monitor(), request.form["site"] or None)
    note(say("The check is starting. Reload this page to see how it went."))
    return back()


@blueprint.get("/failed")
def failed() -> str:
    """Lists the pages of a site that could not be read, each with the reason."""
    monitor = current_monitor()
    site = monitor.config.site_named(request.args.get("site")) or abort(404)
    with monitor.store.read() as db:
        part = paging(failed_counts(db).get(site.name, 0))
        pages = failed_pages(db, site.name, part.size, part.start)
    return render_template("failed.html", site=site, pages=pages, paging=part)


@blueprint.get("/healthz")
def healthz() -> Response:
    """Answers 200 if Samepage is well, and otherwise 503 with the problems."""
    try:
        problems = [str(problem) for problem in status(current_monitor()).problems]
    except SamepageError as error:
        log.error("%s", error)
        problems = ["The database cannot be used."]
    return Response("\n".join(problems or ["ok"]) + "\n", 503 if problems else 200, mimetype="text/plain")


@blueprint.get("/metrics")
def metrics() -> Response:
    """Gives the figures for Prometheus to a request that bears the token."""
    monitor = current_monitor()
    if not (variable := monitor.config.web and monitor.config.web.metrics_token_env):
        abort(404)
    if not has_token(variable):
        return Response("A bearer token is needed.\n", 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/plain")
    return Response(render_metrics(monitor), content_type=CONTENT_TYPE_LATEST)


def _gaps(standing: Status, db: Connection) -> Iterator[Message]:
    """Yields a phrase for each thing that is not being checked, the gravest first."""
    down = [site.name for site in standing.sites if site.error]
    if len(down) > 1:
        yield say("{count} sites cannot be read", count=len(down))
    elif down:
        yield say("{site} cannot be read", site=down[0])
    sources = [say("The source {name} cannot be read", name=name) for name in standing.unread_sources]
    yield from sources
    said = {str(gap) for gap in (*sources, *(say("{site} cannot be read", site=name) for name in down))}
    for stored in load_findings(db, *matching([Kind.UNCHECKED]), limit=FINDINGS_SHOWN):
        if str(stored.finding.summary) not in said:
            yield stored.finding.summary
    if late := sum(site.overdue for site in standing.sites):
        yield say_count("{count} site is overdue for its check", "{count} sites are overdue for their check", late)


def _days(monitor: Monitor, db: Connection) -> list[plots.Day]:
    """Counts the findings that opened and resolved on each of the last days."""
    zone = monitor.config.zone
    today = datetime.combine(monitor.now().astimezone(zone).date(), time(), zone)
    days = []
    for start in (today - timedelta(ago) for ago in reversed(range(DAYS_PLOTTED))):
        counts = count_events(db, start, start + timedelta(1))
        days.append(plots.Day(start, counts[Happening.OPENED] + counts[Happening.RETURNED], counts[Happening.RESOLVED]))
    return days
