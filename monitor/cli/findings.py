"""Defines the commands that list, handle and repair findings."""

from __future__ import annotations

import getpass
import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from constraints.kinds import Kind, PlaceState, State
from monitor.cli import COULD_NOT_FINISH
from monitor.cli.options import KINDS, NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import (
    counted,
    plain,
    print_json,
    print_problems,
    print_quote,
    print_reason,
    say_line,
    say_wrapped,
)
from monitor.system.errors import SamepageError, for_each

if TYPE_CHECKING:
    from constraints.findings import Finding
    from monitor.app import Monitor
    from monitor.store.findings import StoredFinding

PLACES_SHOWN = 5  # places of each side of a finding in a list
FINDINGS_SHOWN = 50
_STATES = click.Choice([state.value for state in State], case_sensitive=False)
ids_argument = click.argument("ids", metavar="ID...", type=NUMBER, nargs=-1, required=True)
place_option = click.option(
    "--place", metavar="ID", help="Only this place of the page. `samepage findings ID` shows the ids."
)


if TYPE_CHECKING:
    from monitor.cycle.repair.plan import Patch, Repair

PARTLY_REPAIRED = 1
_COLOURS = {"-": "red", "+": "green", "@": "cyan"}
# A pipe may end at a terminal too. Line ends, form feeds and marks of direction drive none, and a diff needs them.
_DRIVES_TERMINAL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")


@click.command()
@click.argument("ids", metavar="[ID]...", type=NUMBER, nargs=-1)
@click.option("--site", help="Only those with a stale page on this site.")
@click.option("--owner", metavar="ADDRESS", help="Only those with a stale page of this owner.")
@click.option("--kind", "kinds", type=KINDS, multiple=True)
@click.option("--state", "states", type=_STATES, multiple=True, help="The default is all but dismissed and resolved.")
@click.option("--limit", type=NUMBER, help=f"The default is {FINDINGS_SHOWN}, and all with --json.")
@config_option
@json_option
def findings(
    ids: tuple[int, ...],
    site: str | None,
    owner: str | None,
    kinds: tuple[str, ...],
    states: tuple[str, ...],
    limit: int | None,
    config: Path,
    as_json: bool,
) -> None:
    """List findings, most important first, or show some in full."""
    from monitor.operations.queries import filtered, finding_json
    from monitor.store.findings import LIVE, count_findings, get_finding, load_findings

    monitor = open_monitor(config)
    site = site and monitor.config.require_site(site).name
    with monitor.store.read() as db:
        if ids:
            listed, total = [get_finding(db, each) for each in ids], len(ids)
        else:
            wanted = filtered(db, monitor.config, [*map(Kind, kinds)], [*map(State, states)] or LIVE, site, owner)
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
    from monitor.operations.actions import acknowledge

    _each(config, ids, "acknowledged", acknowledge)


@click.command()
@ids_argument
@click.option("--for", "duration", default="7d", show_default=True, help="How long, such as 12h or 2w.")
@config_option
def snooze(ids: tuple[int, ...], duration: str, config: Path) -> None:
    """Set findings aside, and mail them again later if they still hold."""
    from monitor.config.schedule import parse_duration
    from monitor.operations import actions

    try:
        length = parse_duration(duration)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--for") from None
    _each(config, ids, f"snoozed for {duration}", lambda monitor, id_, who: actions.snooze(monitor, id_, length, who))


@click.command()
@ids_argument
@click.option("--always", is_flag=True, help="For every later fact at these places too.")
@click.option("--site", help="Only the places on this site.")
@click.option("--owner", metavar="ADDRESS", help="Only the places on this owner’s pages.")
@config_option
def dismiss(ids: tuple[int, ...], always: bool, site: str | None, owner: str | None, config: Path) -> None:
    """Say that the places of findings differ on purpose."""
    from monitor.operations import actions

    monitor = open_monitor(config)
    for_each(
        ids, lambda id_: _print_standing(actions.dismiss(monitor, id_, always, user_name(), site=site, owner=owner))
    )


@click.command("mark-right")
@click.argument("finding_id", metavar="ID", type=NUMBER)
@click.argument("url")
@place_option
@config_option
def mark_right(finding_id: int, url: str, place: str | None, config: Path) -> None:
    """Say that one page of a finding is right as it is."""
    from monitor.operations import actions

    _print_standing(actions.mark_right(open_monitor(config), finding_id, url, user_name(), place))


@click.command("mark-stale")
@click.argument("finding_id", metavar="ID", type=NUMBER)
@click.argument("url")
@place_option
@config_option
def mark_stale(finding_id: int, url: str, place: str | None, config: Path) -> None:
    """Say that a page which a finding left in doubt is stale too."""
    from monitor.operations import actions

    _print_standing(actions.mark_stale(open_monitor(config), finding_id, url, user_name(), place))


@click.command()
@ids_argument
@config_option
def reopen(ids: tuple[int, ...], config: Path) -> None:
    """Take back an ack, a snooze or a dismissal."""
    from monitor.operations import actions

    _each(config, ids, "open", actions.reopen)


def print_findings(listed: Sequence[StoredFinding], total: int, in_full: bool = False) -> None:
    """Prints findings with their places, and says how many of the `total` are left out."""
    for stored in listed:
        finding = stored.finding
        notes = [finding.kind, *[stored.state] * (stored.state != "open"), *["unstable"] * stored.unstable]
        say_wrapped(f"{stored.id}  ", f"{finding.summary}  [{', '.join(notes)}]", bold=True)
        _print_places(finding, in_full)
        print_reason(finding.reason)
    if more := total - len(listed):
        say_line(f"And {more} more. See them with: samepage findings --limit {total}")
    if not total:
        say_line("No findings.")


def _print_places(finding: Finding, in_full: bool) -> None:
    """Prints each place with its id or, in a list, the first few, with one for many like it."""
    from constraints.dismissals import place_id
    from monitor.cycle.reports.quotes import alike

    sides = {"current": PlaceState.CURRENT, "stale": PlaceState.STALE, "check": PlaceState.POSSIBLE}
    if finding.kind is Kind.UNCHECKED:
        sides = {"at": PlaceState.STALE, "maybe": PlaceState.CURRENT}
    elif in_full:
        sides |= {"past": PlaceState.PAST, "right": PlaceState.RIGHT}
    for label, state in sides.items():
        quotes = getattr(finding, state)
        if label == "check" and quotes and finding.stale:
            say_line("  Also check:")
        groups = [[quote] for quote in quotes] if in_full else alike(quotes)[:PLACES_SHOWN]
        for first, *others in groups:
            print_quote(label, first, f" (place {place_id(first)})" if in_full and label != "current" else "")
            if others:
                say_line(f"  {'':8}and {counted(len(others), 'more place')} like it on this page", dim=True)
        if more := finding.count(state) - sum(map(len, groups)):
            say_line(f"  {label:8}and {counted(more, 'more place')}", dim=True)
    if not in_full and (past := len({quote.url for quote in finding.past})):
        say_line(f"  {'past':8}{counted(past, 'page')} passed over as past", dim=True)


def _print_standing(stored: StoredFinding) -> None:
    """Says what is left of a finding after a verdict on some of its places."""
    if stored.closed_at:
        say_line(f"Finding {stored.id} is {stored.state}.")
    else:
        left = counted(stored.finding.count(state := stored.finding.flagged_state), f"{state} place")
        say_line(f"Finding {stored.id} is {stored.state}, with {left}.")


def user_name() -> str:
    """Returns the user's name for the history of a finding. In a container, a user may have only a number."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"user {os.getuid()}"


def _each(config: Path, ids: Sequence[int], done: str, action: Callable[[Monitor, int, str], None]) -> None:
    """Applies an action to each of the findings, and prints that it is `done`."""
    monitor = open_monitor(config)

    def act(finding_id: int) -> None:
        action(monitor, finding_id, user_name())
        say_line(f"Finding {finding_id} is {done}.")

    for_each(ids, act)


def _page_address(text: str) -> str:
    from monitor.config.fields import web_address
    from pages.urls import normalise

    return normalise(web_address(text))


@click.command()
@click.argument("finding_id", metavar="ID", type=NUMBER)
@click.option("--apply", "applies", is_flag=True, help="Write the changes to the files under the site’s root.")
@click.option("--undo", is_flag=True, help="Restore the files as they were before --apply.")
@click.option(
    "--page",
    "pages",
    metavar="URL",
    type=_page_address,
    multiple=True,
    help="Only the places on this page. Repeat it for several pages.",
)
@click.option(
    "--place",
    "places",
    metavar="ID",
    multiple=True,
    help="Only this place; `samepage findings ID` shows the ids. Repeat it for several places.",
)
@click.option("--raw", is_flag=True, help="Print the diff byte for byte, even if it holds control characters.")
@config_option
@json_option
def fix(
    finding_id: int,
    applies: bool,
    undo: bool,
    pages: tuple[str, ...],
    places: tuple[str, ...],
    raw: bool,
    config: Path,
    as_json: bool,
) -> None:
    """Show the repair of a finding as a unified diff, or write it."""
    from monitor.cycle.repair.apply import apply_repair, undo_repair
    from monitor.cycle.repair.plan import plan_repair

    if applies and undo:
        raise click.UsageError("Give --apply or --undo, not both.")
    if undo and places:
        raise click.UsageError("--undo restores whole files, so limit it with --page.")
    monitor, urls = open_monitor(config), (pages + places) or None
    if undo:
        _print_restored(undo_repair(monitor, finding_id, urls), as_json)
        return
    repair = apply_repair(monitor, finding_id, user_name(), urls) if applies else plan_repair(monitor, finding_id, urls)
    if not (repair.patches or repair.declined):
        raise SamepageError(
            f"Finding {finding_id} has only possible places, which are not repaired. "
            f"If one is stale, say so with: samepage mark-stale {finding_id} URL"
        )
    if as_json:
        declined = [{"url": each.url, "reason": str(each.reason)} for each in repair.declined]
        print_json({"patches": [_patch_json(patch, applies) for patch in repair.patches], "declined": declined})
    else:
        if applies and places:
            pages, places = tuple(patch.url for patch in repair.patches if not patch.refusal), ()
        limits = [f"--page {shlex.quote(url)}" for url in pages] + [f"--place {place}" for place in places]
        command = " ".join(["samepage fix", str(finding_id), *limits])
        _print_repair(repair, command, applies, raw)
    done = [patch for patch in repair.patches if not (applies and patch.refusal)]
    if len(done) < len(repair.patches) + len(repair.declined):
        sys.exit(PARTLY_REPAIRED if done else COULD_NOT_FINISH)


def _print_restored(paths: list[Path], as_json: bool) -> None:
    if as_json:
        print_json({"restored": paths})
    else:
        say_line("\n".join(f"Restored {path}." for path in paths))


def _patch_json(patch: Patch, applies: bool) -> dict[str, object]:
    refusal = patch.refusal and str(patch.refusal)
    written = applies and not refusal
    return {"url": patch.url, "file": patch.name, "diff": patch.diff, "written": written, "refusal": refusal}


def _print_repair(repair: Repair, command: str, applies: bool, raw: bool) -> None:
    """Prints the diff to standard output, so that it can be piped to `patch`, and all else to standard error."""
    notes = [f"Declined for {each.url}: {each.reason}" for each in repair.declined]
    # A file that has two addresses is shown once, since its diff would not apply a second time.
    for patch in {each.raw_diff: each for each in repair.patches if not (applies and each.refusal)}.values():
        has_controls = _DRIVES_TERMINAL.search(patch.diff)
        if raw or not (has_controls or sys.stdout.isatty()):
            click.echo(patch.raw_diff, nl=False)
            continue
        for line in patch.diff.removesuffix("\n").split("\n"):
            click.secho(plain(line.removesuffix("\r")), fg=_COLOURS.get(line[:1]))
        if has_controls:
            notes.append(f"The control characters in {patch.name} are shown as \ufffd. For `git apply`, add --raw.")
    for patch in repair.patches:
        if patch.refusal:
            notes.append(f"Cannot be written for {patch.url}: {patch.refusal}")
        elif applies:
            notes.append(f"Wrote {patch.path}.")
    if repair.can_apply:
        notes.append(f"Take it back with: {command} --undo" if applies else f"Write it with: {command} --apply")
    print_problems(notes)
