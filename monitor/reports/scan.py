"""The report of a scan: one HTML file that needs nothing else."""

from monitor.app import Monitor
from monitor.proposals import proposals_toml
from monitor.reports.editors import Editors
from monitor.reports.overview import count_facts, list_to_correct, sum_up
from monitor.reports.recipients import Recipient
from monitor.reports.render import ReportLinks, render_part
from monitor.reports.report import FindingView, Report
from monitor.reports.tuning import BEST_IN_SCAN, BEST_SHOWN
from monitor.snapshot import snapshot_of
from monitor.store.outbox import Channel
from monitor.store.proposals import count_proposals, list_proposals


def render_scan(monitor: Monitor) -> str:
    """Returns the HTML of a report on the most harmful findings and the best proposals in the store."""
    report = Report(Recipient(Channel.FILE, ""), monitor.now())
    with snapshot_of(monitor) as snapshot:
        db = snapshot.db
        report.sites, report.facts = sum_up(db, monitor.config.sites), count_facts(db)
        list_to_correct(report, map(FindingView.whole, snapshot.findings()), BEST_IN_SCAN)
        report.proposals = list_proposals(db, limit=BEST_IN_SCAN)
        report.more_proposals = count_proposals(db) - len(report.proposals)
        return render_part(
            monitor.config,
            "scan.html",
            report=report,
            examples=BEST_SHOWN,
            links=ReportLinks(monitor, report.recipient, Editors(snapshot)),
            as_config=lambda stored: proposals_toml(monitor, [stored]),
        )
