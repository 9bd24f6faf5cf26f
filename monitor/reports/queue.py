"""Turns what is due into one report for each recipient, in the outbox."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from monitor.app import Monitor
from monitor.reports import news, overview
from monitor.reports.agenda import due_now
from monitor.reports.editors import Editors
from monitor.reports.recipients import recipients
from monitor.reports.render import render_report
from monitor.reports.report import Report
from monitor.snapshot import Snapshot
from monitor.store.outbox import enqueue
from monitor.store.reported import ReportTopic, load_report_times, record_report


def queue_reports(
    monitor: Monitor,
    db: Connection,
    grace: timedelta,
    *,
    discovered_at: datetime | None = None,
    looked_at: datetime | None = None,
) -> None:
    """Puts the due reports into the outbox, in the same transaction that notes their news as dealt with."""
    report_times = load_report_times(db)
    if report_times.owes_audit and not report_times.last(ReportTopic.UPGRADE):
        record_report(db, monitor.now(), ReportTopic.UPGRADE)
    due = due_now(monitor, db, grace, discovered_at, looked_at)
    if not any(due):
        return
    config, now = monitor.config, monitor.now()
    reports = [Report(recipient, now) for recipient in recipients(config)]
    if due.upgrade:
        overview.add_upgrade(db, config, reports, now)
    if due.findings:
        news.add_findings(db, reports, due.findings)
    for catalog in due.catalogs:
        news.add_changes(db, reports, catalog, now)
    if due.new_sites:
        overview.add_summary(db, config, reports, due.new_sites, now)
    if due.digest:
        overview.add_digest(db, config, reports, now)
    editors = Editors(Snapshot(db, config, now))
    for report in filter(None, reports):
        enqueue(db, report.recipient.channel, report.recipient.address, render_report(monitor, report, editors), now)
