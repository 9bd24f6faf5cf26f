"""Shows the list of findings, one finding and its repair, and takes people's decisions about them."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta

from flask import Blueprint, abort, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from constraints.dismissals import place_id
from constraints.findings import Quote
from constraints.kinds import Kind, PlaceState, State
from monitor.cycle.constraints.accepted import constraint_from_finding
from monitor.cycle.repair.plan import plan_repair, source_changes
from monitor.cycle.reports.links import Editors
from monitor.cycle.reports.quotes import alike
from monitor.cycle.reports.recipients import owners, snoozing_owner
from monitor.findings.snapshot import snapshot_of
from monitor.operations import actions
from monitor.operations.queries import filtered, pages_of
from monitor.store.findings import (
    LIVE,
    StoredFinding,
    count_findings,
    get_finding,
    history,
    load_findings,
)
from monitor.system.errors import SamepageError
from monitor.web.forms import act_on_each, back, current_monitor, list_filters, note, or_not_found, paging, ticked_ids
from monitor.web.views.constraints import to_constraint
from pages.message import say, say_count

PLACES_PER_PAGE = 20
REPAIRS_PER_PAGE = 3  # each costs the parsing of a page, twice
LATEST_EVENTS = 30
SNOOZES = {f"snooze-{days}": timedelta(days) for days in (1, 7, 30)}
_JUDGED = (PlaceState.STALE, PlaceState.POSSIBLE)

blueprint = Blueprint("findings", __name__, url_prefix="/findings")


@blueprint.get("")
def index() -> str:
    """Shows one part of the findings that match the filters."""
    kind, state = request.args.get("kind"), request.args.get("state")
    try:
        kinds = [Kind(kind)] if kind else []
        states = tuple(State) if state == "all" else (State(state),) if state else LIVE
    except ValueError:
        abort(400)
    config = current_monitor().config
    with current_monitor().store.read() as db, or_not_found():
        conditions = filtered(db, config, kinds, states, request.args.get("site"), request.args.get("owner"))
        part = paging(count_findings(db, *conditions))
        found = load_findings(db, *conditions, limit=part.size, offset=part.start)
        rows = [(stored, _in_order(stored.finding.flagged, _first_pages(db, stored))) for stored in found]
    addresses = sorted(owner.address for owner in owners(config))
    return render_template(
        "findings/index.html", findings=rows, paging=part, kinds=Kind, states=State, owners=addresses
    )


@blueprint.post("")
def handle_ticked() -> ResponseReturnValue:
    """Acknowledges, snoozes or dismisses the ticked findings. A dismissal keeps to the list's site and owner."""
    _set_aside(ticked_ids(), request.args.get("site") or None, request.args.get("owner") or None)
    return back()


@blueprint.get("/<id:finding_id>")
def show(finding_id: int) -> str:
    """Shows one finding with its places and history. The visitor's own pages come first."""
    with snapshot_of(current_monitor()) as snapshot, or_not_found():
        db = snapshot.db
        stored, events = get_finding(db, finding_id), history(db, finding_id)
        finding, first = stored.finding, _first_pages(db, stored)
        groups = {state: alike(_in_order(getattr(finding, state), first)) for state in PlaceState}
        part = paging(max(map(len, groups.values())), PLACES_PER_PAGE)
        # A short side stays beside every part of a long one.
        shown = {state: side[part.start : part.end] or side[: part.size] for state, side in groups.items()}
        wanted = None if stored.closed_at else request.args.get("place")  # the one that a link in a mail names
        asked = [(state, each) for state in _JUDGED for each in groups[state] if wanted and place_id(each[0]) == wanted]
        urls = {group[0].url for state in _JUDGED for group in shown[state]} | {group[0].url for _, group in asked}
        editors = Editors(snapshot)
        return render_template(
            "findings/show.html",
            stored=stored,
            shown=shown,
            asked=asked and asked[0],
            own=pages_of(db, snapshot.config, finding_id, None, _owner()),
            snoozer=snoozing_owner(snapshot.config, events),
            places_on=Counter(quote.url for quote in finding.stale + finding.possible),
            edit_links={url: editors.link(url) for url in urls if finding.kind is not Kind.UNCHECKED},
            paging=part,
            events=events[::-1][:LATEST_EVENTS],
            earlier=max(len(events) - LATEST_EVENTS, 0),
        )


@blueprint.post("/<id:finding_id>")
def handle(finding_id: int) -> ResponseReturnValue:
    """Carries out the button that was pressed on a finding's page."""
    match request.form["do"]:
        case "reopen":
            actions.reopen(current_monitor(), finding_id, g.who)
            note(say("The finding is open again."))
        case "right" | "stale":
            _judge(finding_id)
        case "recheck":
            _recheck(finding_id)
        case "constrain":
            if not g.get("signed_in"):  # a constraint reaches beyond the one finding that an owner's link opens
                abort(403)
            return to_constraint(constraint_from_finding(current_monitor(), finding_id, g.who))
        case _:
            _set_aside([finding_id], owner=_owner())
    return back()


@blueprint.get("/<id:finding_id>/repair")
def repair(finding_id: int) -> ResponseReturnValue:
    """Shows what a repair would change on some of a finding's stale pages."""
    with current_monitor().store.read() as db, or_not_found():
        stored = get_finding(db, finding_id)
        urls = list(dict.fromkeys(quote.url for quote in _in_order(stored.finding.stale, _first_pages(db, stored))))
    if stored.state not in LIVE:
        return redirect(url_for(".show", finding_id=finding_id))
    part = paging(len(urls), REPAIRS_PER_PAGE)
    planned = plan_repair(current_monitor(), finding_id, urls[part.start : part.end])
    patches = [(patch, source_changes(patch)) for patch in planned.patches]
    return render_template("findings/repair.html", stored=stored, repair=planned, patches=patches, paging=part)


def _owner() -> str | None:
    """Returns the address of a visitor whose mail covers only their own pages."""
    address: str | None = g.who if "recipient" in g and g.recipient.sites is not None else None
    return address


def _first_pages(db: Connection, stored: StoredFinding) -> Collection[str]:
    """Lists a finding's pages that are the visitor's, or that match the list's filter. Others may have thousands."""
    filters = list_filters()
    site, owner = filters.get("site"), _owner() or filters.get("owner")
    try:
        return pages_of(db, current_monitor().config, stored.id, site, owner) if site or owner else ()
    except SamepageError:  # the filter's site or owner has left the config
        return ()


def _in_order(quotes: Sequence[Quote], first: Collection[str]) -> list[Quote]:
    return sorted(quotes, key=lambda quote: quote.url not in first)


def _judge(finding_id: int) -> None:
    """Calls a page or one place right or stale, as the form's button says."""
    monitor, url, place = current_monitor(), request.form["url"], request.form.get("place")
    with monitor.store.read() as db:
        if _owner() and url not in pages_of(db, monitor.config, finding_id, None, _owner()):
            raise SamepageError(say("Others look after that page."))
    if request.form["do"] == "stale":
        actions.mark_stale(monitor, finding_id, url, g.who, place)
        note(say("It is now among the stale places."))
    elif actions.mark_right(monitor, finding_id, url, g.who, place).closed_at:
        note(say("It is noted as right. No stale place is left, so the finding is dismissed."))
    else:
        note(say("It is noted as right. The finding stays open for its other places."))


def _set_aside(ids: list[int], site: str | None = None, owner: str | None = None) -> None:
    """Acknowledges, snoozes or dismisses findings, as the form's button says."""
    monitor, what = current_monitor(), request.form["do"]
    if what == "acknowledge":
        count = len(act_on_each(ids, lambda each: actions.acknowledge(monitor, each, g.who)))
        done = say_count("Acknowledged {count} finding.", "Acknowledged {count} findings.", count)
    elif what in SNOOZES:
        count = len(act_on_each(ids, lambda each: actions.snooze(monitor, each, SNOOZES[what], g.who)))
        done = say_count("Snoozed {count} finding.", "Snoozed {count} findings.", count)
    elif what in ("dismiss", "dismiss-always"):
        count = _dismiss(ids, what == "dismiss-always", site, owner)
        done = say_count("Dismissed {count} finding.", "Dismissed {count} findings.", count)
    else:
        abort(400)
    if count:
        note(done)


def _dismiss(ids: list[int], always: bool, site: str | None, owner: str | None) -> int:
    """Dismisses the places of a site or an owner, or all. Returns the number of findings that this closed."""
    monitor, results = current_monitor(), []

    def dismiss(finding_id: int) -> None:
        with monitor.store.read() as db:
            if get_finding(db, finding_id).state is State.DISMISSED:
                raise SamepageError(say("Finding {id} is already dismissed.", id=finding_id))
        results.append(actions.dismiss(monitor, finding_id, always, g.who, site=site, owner=owner))

    act_on_each(ids, dismiss)
    if partly := sum(stored.state in LIVE for stored in results):
        note(
            say_count(
                "Dismissed the places of {whose} in {count} finding, which stays open for other pages.",
                "Dismissed the places of {whose} in {count} findings, which stay open for other pages.",
                partly,
                whose=owner or site or "",
            )
        )
    return len(results) - partly


def _recheck(finding_id: int) -> None:
    """Starts a recheck, and notes its outcome if that comes in time."""
    if done := current_app.extensions["rechecks"].result(finding_id, g.who):
        note(done.outcome, "good" if done.stored.state is State.RESOLVED else "warn")
    else:
        note(say("Its pages are still being fetched. The history below will say what came of it."), "info")
