"""Defines the command that shows, writes or undoes the repair of a finding."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli import COULD_NOT_FINISH
from monitor.cli.findings import user_name
from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import plain, print_json, print_problems, say_line
from monitor.system.errors import SamepageError

if TYPE_CHECKING:
    from monitor.cycle.repair.plan import Patch, Repair

PARTLY_REPAIRED = 1
_COLOURS = {"-": "red", "+": "green", "@": "cyan"}
# A pipe may end at a terminal too. Line ends, form feeds and marks of direction drive none, and a diff needs them.
_DRIVES_TERMINAL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")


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
