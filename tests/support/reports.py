"""Findings made by hand, and an installation that reports them to a mailbox."""

from datetime import timedelta

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from monitor.cycle.reports.deliver import deliver
from monitor.cycle.reports.queue import held_findings, next_due, queue_reports
from monitor.findings import lifecycle
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store.findings import findings, load_findings
from monitor.store.outbox import outbox_state
from monitor.store.sites import update_site
from pages.message import say

MAIN, COMPUTING = "https://www.example.edu/", "https://cs.example.edu/"
WEBMASTER, OWNER = "webmaster@example.edu", "cs@example.edu"
SITES = f"""
[[site]]
name = "main"
url = "{MAIN}"

[[site]]
name = "computing"
url = "{COMPUTING}"
owners = "{OWNER}"
"""


def finding(*stale, key="fee", kind=Kind.DRIFT, summary="The fee changed", text="The fee is £50.", **fields):
    current = Quote(MAIN + "fees", "Fee: £60", ((5, 8),), "Fees", was="Fee: £50", was_marks=((5, 8),))
    quotes = tuple(Quote(url, text, ((11, 14),)) for url in stale or [MAIN + "faq"])
    return Finding(kind, key, say("{text}", text=summary), say("Both state one fee."), quotes, (current,), **fields)


def html_of(message):
    return message.get_body(("html",)).get_content()


class Office:
    """Stands in for a cycle: a test says what the checks found, and reads the mail that follows."""

    def __init__(self, installation, mailbox):
        self.installation = installation
        self.monitor = installation.monitor
        self.mailbox = mailbox
        self.wait = installation.wait
        self.grace = timedelta()

    def find(self, *found, unstable=()):
        """Returns the id of the first."""
        self._record(Outcome(list(found)), unstable)
        with self.monitor.store.read() as db:
            return load_findings(db, findings.c.key == found[0].key)[0].id

    def clear(self, key="fee"):
        self._record(Outcome(cleared={key}))

    def close(self, key="fee"):
        self._record(Outcome(closed={key}))

    def read_for_the_first_time(self, *sites, still_crawling=()):
        with self.monitor.store.write() as db:
            for site in self.monitor.config.sites:
                update_site(db, site.name, finished_at=None if site.name in still_crawling else self.monitor.now())
            for site in sites:
                update_site(db, site, first_read_at=self.monitor.now())

    def queue(self, discovered=False, **options):
        if discovered:
            options["discovered_at"] = self.monitor.now()
        with self.monitor.store.write() as db:
            lifecycle.wake_snoozed(db, self.monitor.now())
            return queue_reports(self.monitor, db, self.grace, **options)

    def mail(self, **options):
        """What arrives, by recipient. No one may get two."""
        self.queue(**options)
        self.delivery = deliver(self.monitor)
        messages = self.mailbox.take()
        by_recipient = {message["To"]: message for message in messages}
        assert len(by_recipient) == len(messages)
        return by_recipient

    def subjects(self, **options):
        return {recipient: message["Subject"] for recipient, message in self.mail(**options).items()}

    def held(self):
        with self.monitor.store.read() as db:
            return [stored.finding.key for stored in held_findings(self.monitor, db, self.grace)]

    def due_in(self):
        with self.monitor.store.read() as db:
            due = next_due(self.monitor, db, self.grace)
        return due and due - self.monitor.now()

    def outbox(self):
        with self.monitor.store.read() as db:
            return outbox_state(db, self.monitor.now())

    def files(self):
        return [path.read_text("utf-8") for path in sorted(self.monitor.store.beside("reports").glob("*"))]

    def _record(self, outcome, unstable=()):
        with self.monitor.store.write() as db:
            snapshot = Snapshot(db, self.monitor.config, self.monitor.now())
            assert lifecycle.record_plan(snapshot, lifecycle.plan(snapshot, outcome), unstable)
