"""The list of findings, one finding, and its repair."""

from collections.abc import Sequence
from datetime import timedelta

from flask import Blueprint, abort, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from constraints.findings import Kind, Quote, State
from monitor import actions
from monitor.constraints.accepted import constraint_from_finding
from monitor.repair.plan import plan_repair
from monitor.store.findings import (
    LIVE,
    StoredFinding,
    count_findings,
    get_finding,
    history,
    load_findings,
    matching,
    stale_sites,
)
from monitor.web.asked import back, current_monitor, note, or_not_found, paging, ticked_ids
from monitor.web.diffs import diff_lines
from monitor.web.views.constraints import to_new_constraint
from pages.message import Message, say, say_count

PLACES_PER_PAGE = 20
REPAIRS_PER_PAGE = 3  # each costs the parsing of a page, twice
LATEST_EVENTS = 30
SNOOZES = {f"snooze-{days}": timedelta(days) for days in (1, 7, 30)}

blueprint = Blueprint("findings", __name__, url_prefix="/findings")


@blueprint.get("")
def index() -> str:
    kind, state = request.args.get("kind"), request.args.get("state")
    try:
        kinds = [Kind(kind)] if kind else []
        states = tuple(State) if state == "all" else (State(state),) if state else LIVE
    except ValueError:
        abort(400)
    conditions = matching(kinds, states, request.args.get("site"))
    with current_monitor().store.read() as db:
        part = paging(count_findings(db, *conditions))
        found = load_findings(db, *conditions, limit=part.size, offset=part.start)
    return render_template("findings/index.html", findings=found, paging=part, kinds=Kind, states=State)


@blueprint.post("")
def handle_ticked() -> ResponseReturnValue:
    with current_monitor().store.read() as db:
        # One may have been closed since the list was shown.
        ids = [finding_id for finding_id in ticked_ids() if get_finding(db, finding_id).state in LIVE]
    if ids:
        note(_set_aside(ids))
    else:
        note(say("Tick at least one first."), "warn")
    return back()


@blueprint.get("/<id:finding_id>")
def show(finding_id: int) -> str:
    with current_monitor().store.read() as db, or_not_found():
        stored, events = get_finding(db, finding_id), history(db, finding_id)
        stale = _own_first(db, stored)
    return render_template(
        "findings/show.html",
        stored=stored,
        stale=stale,
        paging=paging(max(len(stored.finding.stale), len(stored.finding.current)), PLACES_PER_PAGE),
        events=events[::-1][:LATEST_EVENTS],
        earlier=max(len(events) - LATEST_EVENTS, 0),
    )


@blueprint.post("/<id:finding_id>")
def handle(finding_id: int) -> ResponseReturnValue:
    match request.form["do"]:
        case "reopen":
            actions.reopen(current_monitor(), finding_id, g.who)
            note(say("The finding is open again."))
        case "recheck":
            _recheck(finding_id)
        case "constrain":
            if not g.get("signed_in"):  # a constraint reaches beyond the one finding that an owner's link opens
                abort(403)
            constraint_from_finding(current_monitor(), finding_id, g.who)
            return to_new_constraint()
        case _:
            note(_set_aside([finding_id]))
    return back()


@blueprint.get("/<id:finding_id>/repair")
def repair(finding_id: int) -> ResponseReturnValue:
    with current_monitor().store.read() as db, or_not_found():
        stored = get_finding(db, finding_id)
        urls = list(dict.fromkeys(quote.url for quote in _own_first(db, stored)))
    if stored.state not in LIVE:
        return redirect(url_for(".show", finding_id=finding_id))
    part = paging(len(urls), REPAIRS_PER_PAGE)
    planned = plan_repair(current_monitor(), finding_id, urls[part.start : part.end])
    return render_template("findings/repair.html", stored=stored, repair=planned, diff_lines=diff_lines, paging=part)


def _own_first(db: Connection, stored: StoredFinding) -> Sequence[Quote]:
    """The stale places. An owner's own come first, since other sites may have thousands."""
    if "recipient" not in g:
        return stored.finding.stale
    own = g.recipient.pages_among(stale_sites(db, [stored.id])[stored.id])
    return sorted(stored.finding.stale, key=lambda quote: quote.url not in own)


def _set_aside(ids: list[int]) -> Message:
    monitor, what = current_monitor(), request.form["do"]
    if what == "acknowledge":
        for finding_id in ids:
            actions.acknowledge(monitor, finding_id, g.who)
        return say_count("Acknowledged {count} finding.", "Acknowledged {count} findings.", len(ids))
    if what in SNOOZES:
        for finding_id in ids:
            actions.snooze(monitor, finding_id, SNOOZES[what], g.who)
        return say_count("Snoozed {count} finding.", "Snoozed {count} findings.", len(ids))
    if what in ("dismiss", "dismiss-always"):
        for finding_id in ids:
            actions.dismiss(monitor, finding_id, what == "dismiss-always", g.who)
        return say_count("Dismissed {count} finding.", "Dismissed {count} findings.", len(ids))
    return abort(400)


def _recheck(finding_id: int) -> None:
    stored = current_app.extensions["rechecks"].result(finding_id)
    if stored is None:
        note(say("Its pages are still being fetched. Reload this page in a while."), "info")
    elif stored.state is State.RESOLVED:
        note(say("Rechecked: it is resolved."))
    else:
        note(say("Rechecked: it is not resolved yet."), "warn")
