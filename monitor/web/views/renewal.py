"""Mails a new link in place of an expired one, to the address that the old one was made for."""

from datetime import timedelta

from flask import Blueprint, g, render_template
from flask.typing import ResponseReturnValue

from monitor.cycle.reports.render import render_link
from monitor.store.access import add_renewal, renewed_findings
from monitor.store.findings import get_finding
from monitor.store.outbox import enqueue
from monitor.web.forms import current_monitor, or_not_found

# Whoever holds an old link can ask, so within this time a mailbox gets one mail for a finding, and few in all.
WINDOW = timedelta(hours=1)
MOST_IN_WINDOW = 5

blueprint = Blueprint("renewal", __name__)


@blueprint.post("/findings/<id:finding_id>/new-link")
def renew(finding_id: int) -> ResponseReturnValue:
    monitor, recipient = current_monitor(), g.recipient
    with monitor.store.write() as db:
        recent = renewed_findings(db, recipient.key, monitor.now() - WINDOW)
        if finding_id in recent or len(recent) >= MOST_IN_WINDOW:
            page = render_template("access/renewed.html", already=finding_id in recent, most=MOST_IN_WINDOW)
            return page, 429, {"Retry-After": str(WINDOW.seconds)}
        with or_not_found():
            letter = render_link(monitor, get_finding(db, finding_id), recipient)
        enqueue(db, recipient.channel, recipient.address, letter, monitor.now())
        add_renewal(db, recipient.key, finding_id, monitor.now())
    monitor.wakeups.put(0)
    return render_template("access/renewed.html", sent=True)
