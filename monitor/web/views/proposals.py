"""Proposals, to accept or reject."""

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from monitor.proposals import accept, reject
from monitor.store.proposals import count_proposals, list_proposals
from monitor.web.asked import as_ids, back, current_monitor, note, paging, ticked_ids
from pages.message import say, say_count

PROPOSALS_PER_PAGE = 20

blueprint = Blueprint("proposals", __name__, url_prefix="/proposals")


@blueprint.get("")
def index() -> str:
    site = request.args.get("site")
    with current_monitor().store.read() as db:
        part = paging(count_proposals(db, site=site), PROPOSALS_PER_PAGE)
        found = list_proposals(db, site=site, limit=part.size, offset=part.start)
    return render_template("proposals.html", proposals=found, paging=part)


@blueprint.post("")
def decide() -> ResponseReturnValue:
    """A row's own button names its proposal. The buttons above the list name none, and mean the ticked ones."""
    accepting = "accept" in request.form
    named = request.form["accept" if accepting else "reject"]
    ids = as_ids([named]) if named else ticked_ids()
    if not ids:
        note(say("Tick at least one first."), "warn")
    elif accepting:
        accept(current_monitor(), ids, g.who)
        note(say_count("Accepted {count} proposal.", "Accepted {count} proposals.", len(ids)))
    else:
        reject(current_monitor(), ids, g.who)
        note(say_count("Rejected {count} proposal.", "Rejected {count} proposals.", len(ids)))
    return back()
