"""Commands that list and handle findings."""

from __future__ import annotations

import getpass
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import counted, print_json, print_quote, print_reason, say_line, say_wrapped
from pages.document import is_source

if TYPE_CHECKING:
    from constraints.findings import Quote
    from monitor.app import Monitor
    from monitor.store.findings import StoredFinding

PLACES_SHOWN = 5  # of each side of a finding in a list
FINDINGS_SHOWN = 50
_KINDS = click.Choice(("violation", "drift", "mismatch", "suspect", "unchecked"), case_sensitive=False)
_STATES = click.Choice(("open", "acknowledged", "snoozed", "dismissed", "resolved"), case_sensitive=False)
ids_argument = click.argument("ids", metavar="ID...", type=NUMBER, nargs=-1, required=True)


@click.command()
@click.argument("ids", metavar="[ID]...", type=NUMBER, nargs=-1)
@click.option("--site", help="Only those with a stale page on this site.")
@click.option("--kind", "kinds", type=_KINDS, multiple=True)
@click.option("--state", "states", type=_STATES, multiple=True, help="The default is all but dismissed and resolved.")
@click.option("--limit", type=NUMBER, help=f"The default is {FINDINGS_SHOWN}, and all with --json.")
@config_option
@json_option
def findings(
    ids: tuple[int, ...],
    site: str | None,
    kinds: tuple[str, ...],
    states: tuple[str, ...],
    limit: int | None,
    config: Path,
    as_json: bool,
) -> None:
    """List findings, most important first, or show some in full."""
    from constraints.findings import Kind, State
    from monitor.store.findings import LIVE, count_findings, get_finding, load_findings, matching

    monitor = open_monitor(config)
    site = site and monitor.config.require_site(site).name
    wanted = matching([Kind(kind) for kind in kinds], [State(state) for state in states] or LIVE, site)
    with monitor.store.read() as db:
        if ids:
            listed, total = [get_finding(db, each) for each in ids], len(ids)
        else:
            listed = load_findings(db, *wanted, limit=limit or (None if as_json else FINDINGS_SHOWN))
            total = count_findings(db, *wanted)
    if as_json:
        print_json({"findings": [finding_json(stored) for stored in listed]})
    else:
        print_findings(listed, total, in_full=bool(ids))


@click.command()
@ids_argument
@config_option
def ack(ids: tuple[int, ...], config: Path) -> None:
    """Say that someone is working on findings."""
    from monitor.actions import acknowledge

    _each(config, ids, "acknowledged", acknowledge)


@click.command()
@ids_argument
@click.option("--for", "duration", default="7d", show_default=True, help="How long, such as 12h or 2w.")
@config_option
def snooze(ids: tuple[int, ...], duration: str, config: Path) -> None:
    """Set findings aside, and mail them again later if they still hold."""
    from monitor import actions
    from monitor.config.schedule import parse_duration

    try:
        length = parse_duration(duration)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--for") from None
    _each(config, ids, f"snoozed for {duration}", lambda monitor, id_, who: actions.snooze(monitor, id_, length, who))


@click.command()
@ids_argument
@click.option("--always", is_flag=True, help="For every later fact at these places too.")
@config_option
def dismiss(ids: tuple[int, ...], always: bool, config: Path) -> None:
    """Say that the places of findings differ on purpose."""
    from monitor import actions

    _each(config, ids, "dismissed", lambda monitor, id_, who: actions.dismiss(monitor, id_, always, who))


@click.command()
@ids_argument
@config_option
def reopen(ids: tuple[int, ...], config: Path) -> None:
    """Take back an ack, a snooze or a dismissal."""
    from monitor import actions

    _each(config, ids, "open", actions.reopen)


def finding_json(stored: StoredFinding) -> dict[str, object]:
    finding = stored.finding
    return {
        "id": stored.id,
        "kind": finding.kind,
        "state": stored.state,
        "summary": str(finding.summary),
        "reason": str(finding.reason),
        "opened": stored.opened_at,
        "unstable": stored.unstable,
        "stale": [quote_json(quote) for quote in finding.stale],
        "current": [quote_json(quote) for quote in finding.current],
    }


def quote_json(quote: Quote) -> dict[str, object]:
    optional = {"was": quote.was, "select": quote.select, "page": quote.page_number}
    optional["cell"] = quote.title if is_source(quote.url) else None
    return {"url": quote.url, "text": quote.text, "marks": quote.marks, **{k: v for k, v in optional.items() if v}}


def print_findings(listed: Sequence[StoredFinding], total: int, in_full: bool = False) -> None:
    for stored in listed:
        finding = stored.finding
        notes = [finding.kind, *[stored.state] * (stored.state != "open"), *["unstable"] * stored.unstable]
        say_wrapped(f"{stored.id}  ", f"{finding.summary}  [{', '.join(notes)}]", bold=True)
        sides = {"current": finding.current, "stale": finding.stale}
        if finding.kind == "unchecked":
            sides = {"at": finding.stale, "maybe": finding.current}
        for label, quotes in sides.items():
            shown = quotes if in_full else quotes[:PLACES_SHOWN]
            for quote in shown:
                print_quote(label, quote)
            if more := len(quotes) - len(shown):
                say_line(f"  {label:8}and {counted(more, 'more place')}", dim=True)
        print_reason(finding.reason)
    if more := total - len(listed):
        say_line(f"And {more} more. See them with: samepage findings --limit {total}")
    if not total:
        say_line("No findings.")


def user_name() -> str:
    """For the history. In a container, the user may have only a number."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"user {os.getuid()}"


def _each(config: Path, ids: Sequence[int], done: str, action: Callable[[Monitor, int, str], None]) -> None:
    monitor = open_monitor(config)
    for finding_id in dict.fromkeys(ids):
        action(monitor, finding_id, user_name())
        say_line(f"Finding {finding_id} is {done}.")
