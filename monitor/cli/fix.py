"""The command that repairs what a finding says is stale."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from monitor.cli import COULD_NOT_FINISH
from monitor.cli.findings import user_name
from monitor.cli.options import NUMBER, config_option, json_option, open_monitor
from monitor.cli.output import plain, print_json, say_line

if TYPE_CHECKING:
    from monitor.repair.plan import Patch, Repair

PARTLY_REPAIRED = 1
_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


@click.command()
@click.argument("finding_id", metavar="ID", type=NUMBER)
@click.option("--apply", "applies", is_flag=True, help="Write the changes to the files under the site’s root.")
@click.option("--undo", is_flag=True, help="Restore the files as they were before --apply.")
@config_option
@json_option
def fix(finding_id: int, applies: bool, undo: bool, config: Path, as_json: bool) -> None:
    """Show the repair of a finding as a unified diff, or write it."""
    from monitor.repair.apply import apply_repair, undo_repair
    from monitor.repair.plan import plan_repair

    if applies and undo:
        raise click.UsageError("Give --apply or --undo, not both.")
    monitor = open_monitor(config)
    if undo:
        _print_restored(undo_repair(monitor, finding_id), as_json)
        return
    repair = apply_repair(monitor, finding_id, user_name()) if applies else plan_repair(monitor, finding_id)
    if as_json:
        declined = [{"url": each.url, "reason": str(each.reason)} for each in repair.declined]
        print_json({"patches": [_patch_json(patch, applies) for patch in repair.patches], "declined": declined})
    else:
        _print_repair(repair, finding_id, applies)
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


def _print_repair(repair: Repair, finding_id: int, applies: bool) -> None:
    """Only the diff goes to standard output, so that it can be piped to `patch`."""
    notes = [f"Declined for {each.url}: {each.reason}" for each in repair.declined]
    for patch in repair.patches:
        if not (applies and patch.refusal):
            _print_diff(patch)
        if patch.refusal:
            notes.append(f"Cannot be written for {patch.url}: {patch.refusal}")
        elif applies:
            notes.append(f"Wrote {patch.path}.")
    if repair.can_apply:
        verb, option = ("Take it back", "--undo") if applies else ("Write it", "--apply")
        notes.append(f"{verb} with: samepage fix {finding_id} {option}")
    for note in notes:
        click.echo(plain(note), err=True)


def _print_diff(patch: Patch) -> None:
    if not sys.stdout.isatty():
        click.echo(patch.raw_diff, nl=False)
        return
    for line in patch.diff.splitlines():
        click.secho(plain(line), fg=_COLOURS.get(line[:1]))
