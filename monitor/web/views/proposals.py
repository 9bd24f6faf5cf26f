"""Lists the proposals, and takes people's decisions about them."""

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from monitor.operations.proposals import accept_one, offer_again, reject
from monitor.store.proposals import count_proposals, list_proposals
from monitor.web.forms import act_on_each, as_ids, back, current_monitor, note, paging, ticked_ids
from pages.message import say_count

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
    """Accepts, rejects or brings back proposals: the one that a row's button names, or else the ticked ones."""
    monitor = current_monitor()
    if "undo" in request.form:
        if done := act_on_each(ticked_ids(), lambda each: offer_again(monitor, each)):
            note(say_count("Brought back {count} proposal.", "Brought back {count} proposals.", len(done)))
        return back()
    accepting = "accept" in request.form
    named = request.form["accept" if accepting else "reject"]
    ids = as_ids([named]) if named else ticked_ids()
    if accepting:
        if done := act_on_each(ids, lambda each: accept_one(monitor, each, g.who)):
            note(say_count("Accepted {count} proposal.", "Accepted {count} proposals.", len(done)))
    elif done := act_on_each(ids, lambda each: reject(monitor, [each], g.who)):
        note(say_count("Rejected {count} proposal.", "Rejected {count} proposals.", len(done)), undo={"id": done})
    return back()
