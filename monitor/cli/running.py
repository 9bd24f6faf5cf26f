"""Defines the commands that run cycles and look after the installation."""

from __future__ import annotations

import os
import signal
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, NoReturn

import click

from constraints.kinds import ALARMS
from monitor.cli import COULD_NOT_FINISH
from monitor.cli.findings import FINDINGS_SHOWN, print_findings
from monitor.cli.options import config_option, fail_on_option, json_option, open_monitor
from monitor.cli.output import counted, print_json, print_problems, print_table, progress_bars, say_line

if TYPE_CHECKING:
    from monitor.app import Monitor
    from monitor.operations.status import Status
    from monitor.store.findings import StoredFinding
    from monitor.store.pages import PageState

FAILURES_SHOWN = 10  # failed pages for each site


@click.command()
@config_option
def run(config: Path) -> None:
    """Run the daemon. SIGHUP reloads the config, and SIGTERM stops it."""
    # Before the slow imports, so that a signal during the start is not fatal.
    wakeups: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: wakeups.put(received))
    from monitor.daemon import Daemon, start_log

    monitor = open_monitor(config)
    monitor.wakeups = wakeups
    start_log(monitor.config.log_format)
    Daemon(monitor, config).run()
    monitor.store.close()
    os._exit(0)  # without waiting for a thread that a silent server is holding up


@click.command()
@click.option("--site", "names", metavar="NAME", multiple=True, help="Crawl only this site. May be repeated.")
@fail_on_option
@config_option
@json_option
def check(names: tuple[str, ...], fail_on: tuple[str, ...], config: Path, as_json: bool) -> None:
    """Run one cycle over all sites now, mail included.

    Exits with 0 if all is consistent, 1 if a violation, drift or mismatch is open or a finding of a --fail-on kind, and
    2 if it could not do all of its job.
    """
    from monitor.cycle.run import run_cycle
    from monitor.store.findings import load_findings, matching

    monitor = open_monitor(config)
    with progress_bars() as progress:
        cycle = run_cycle(monitor, [monitor.config.require_site(name) for name in names], progress)
    with monitor.store.read() as db:
        live = load_findings(db, *matching())
    if cycle.delivery.sent and not as_json:
        where = "mailed" if monitor.config.email else f"written to {monitor.store.beside('reports')}"
        say_line(f"{counted(cycle.delivery.sent, 'report')} {where}.")
    conclude(cycle.pages, live, cycle.problems, as_json, fail_on)


def conclude(
    pages: dict[str, int],
    live: list[StoredFinding],
    problems: list[str],
    as_json: bool,
    fail_on: Collection[str],
    stored: bool = True,
) -> NoReturn:
    """Prints the result of a check and exits with its status. Findings that are `stored` are shown in brief."""
    from monitor.cycle.reports.names import count_of
    from monitor.operations.queries import finding_json
    from monitor.store.findings import is_prompt

    if as_json:
        print_json({"pages": pages, "findings": list(map(finding_json, live)), "problems": problems})
    else:
        say_line(f"{counted(pages['total'], 'page')}, {pages['changed']:,} changed, {pages['failed']:,} failed.")
        certain = [each for each in live if not stored or is_prompt(each.finding) or each.finding.kind in fail_on]
        if certain:
            say_line()
            print_findings(certain[:FINDINGS_SHOWN] if stored else certain, len(certain), in_full=not stored)
        elif not problems:
            say_line("Nothing is stale.")
        rest = Counter(each.finding.kind for each in live) - Counter(each.finding.kind for each in certain)
        for kind, count in rest.items():
            say_line(f"{count_of(kind, count)} to read with: samepage findings --kind {kind}")
    print_problems(problems)
    exit_with(live, problems, {*ALARMS, *fail_on})


def exit_with(live: list[StoredFinding], problems: list[str], failing: Collection[str]) -> NoReturn:
    """Exits with 2 if there are problems, or else with 1 if a finding is of one of the `failing` kinds."""
    sys.exit(COULD_NOT_FINISH if problems else int(any(each.finding.kind in failing for each in live)))


@click.command()
@config_option
@json_option
def status(config: Path, as_json: bool) -> None:
    """Show each site's last and next cycle, pages, failures and findings, and the mail that waits."""
    from dataclasses import asdict

    from monitor.operations.status import status
    from monitor.store.pages import failed_pages

    monitor = open_monitor(config)
    now, running = status(monitor), monitor.store.is_locked("daemon")
    with monitor.store.read() as db:
        failures = {site.name: failed_pages(db, site.name, None if as_json else FAILURES_SHOWN) for site in now.sites}
    if not as_json:
        _print_status(monitor, now, failures)
        say_line(f"The daemon is {'running' if running else 'not running'}.")
        return
    sites = [
        {
            **asdict(site),
            "error": site.error,
            "failures": [{"url": page.url, "error": page.error} for page in failures[site.name]],
        }
        for site in now.sites
    ]
    problems = [str(problem) for problem in now.problems]
    model = now.second_opinion and {**asdict(now.second_opinion), "problem": now.second_opinion.problem}
    parts = {"sites": sites, "findings": now.findings, "mail": asdict(now.mail), "second_opinion": model}
    unread = {name: str(error) for name, error in now.unread_sources.items()}
    print_json({**parts, "unread_sources": unread, "daemon": running, "problems": problems})


def _print_status(monitor: Monitor, now: Status, failures: dict[str, list[PageState]]) -> None:
    rows = []
    for site in now.sites:
        last, due = (at and f"{at.astimezone(monitor.config.zone):%F %R}" for at in (site.last_cycle, site.next_cycle))
        due = "running" if site.running else f"{due} (overdue)" if site.overdue else due
        rows.append((site.name, last or "never", due, site.pages, site.failed, site.findings))
    print_table(("site", "last cycle", "next cycle", "pages", "failed", "findings"), rows)
    say_line()
    for site in now.sites:
        if site.error:
            say_line(f"{site.name} could not be read: {site.error}")
            continue
        if site.truncated:
            say_line(f"{site.name} has more pages than max_pages. Raise it, or exclude what need not be watched.")
        for page in failures[site.name]:
            say_line(f"{page.url} failed: {page.error}")
    if now.mail.waiting:
        say_line(f"{counted(now.mail.waiting, 'mail')} waiting. {now.mail.error or ''}".strip())
    else:
        say_line("No mail is waiting.")
    for refusal in now.mail.refused:
        say_line(f"Mail to {refusal.address} was refused: {refusal.error}")
    for name, error in now.unread_sources.items():
        say_line(f"The source {name} could not be read: {error}.")
    if model := now.second_opinion:
        counts = f"{counted(model.answers, 'question')} answered, {model.failures} failed and {model.skipped} skipped"
        say_line(f"Second opinion: {counts}. {model.problem or ''}".strip())
    for problem in now.problems:
        say_line(problem, bold=True)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@config_option
def backup(file: Path, config: Path) -> None:
    """Copy the database to FILE. This is safe while the daemon runs."""
    open_monitor(config).store.back_up(file)
    say_line(f"Wrote {file}.")
