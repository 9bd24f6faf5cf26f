"""Writes repairs to a site's files, and takes them back."""

import logging
import os
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from constraints.edited import quote_changes
from constraints.kinds import Kind, State
from constraints.repair.correction import Unrepairable
from monitor.app import Monitor
from monitor.cycle.repair import files
from monitor.cycle.repair.plan import Declined, Patch, Repair, plan_repair, repair_of
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.findings import Happening, StoredFinding, add_event, histories, update_finding
from monitor.store.repairs import WrittenFile, add_written, backups_needed, forget_written, mark_undone, written_for
from monitor.system.errors import SamepageError
from pages.message import say
from pages.page import Page

log = logging.getLogger(__name__)

_LOCK = "repair"


def apply_repair(monitor: Monitor, finding_id: int, who: str, urls: Collection[str] | None = None) -> Repair:
    """Repairs these stale pages of a finding, or all. The returned patches that have no refusal were written."""
    with monitor.store.lock(_LOCK):
        return _apply(monitor, finding_id, plan_repair(monitor, finding_id, urls), who)


def repair_automatically(monitor: Monitor) -> set[str]:
    """Repairs the violations of constraints with `repair = "auto"`. Returns the addresses of the pages written."""
    repaired: set[str] = set()
    with monitor.store.lock(_LOCK):
        with snapshot_of(monitor) as snapshot:
            due = [stored for stored in snapshot.findings(Kind.VIOLATION) if _is_due(snapshot, stored)]
        for stored in due:
            with snapshot_of(monitor) as snapshot:
                planned = repair_of(snapshot, stored)
            done = _apply(monitor, stored.id, planned, who=None)
            repaired |= {patch.url for patch in done.patches if not patch.refusal}
            refused = [Declined(patch.url, patch.refusal) for patch in done.patches if patch.refusal]
            for url, reason in refused + done.declined:
                log.warning("Finding %d was not repaired on %s: %s", stored.id, url, reason)
    return repaired


def undo_repair(monitor: Monitor, finding_id: int, urls: Collection[str] | None = None) -> list[Path]:
    """Restores the repaired files of these pages, or of all. If one has been edited since, none is touched."""
    with monitor.store.lock(_LOCK):
        try:
            with snapshot_of(monitor) as snapshot:
                steps = _undo_steps(monitor, snapshot, _to_undo(snapshot.db, finding_id, urls))
            for written, path, body in steps:
                files.write(path, body, _backups(monitor))
                with monitor.store.write() as db:
                    mark_undone(db, written.id)
        except (Unrepairable, OSError) as error:
            raise SamepageError(f"The repair of finding {finding_id} cannot be undone: {error}") from None
    return list(dict.fromkeys(path for _, path, _ in steps))


def drop_old_backups(monitor: Monitor) -> None:
    """Deletes the backups of the repairs that have left the history."""
    with monitor.store.lock(_LOCK), monitor.store.read() as db:
        needed = backups_needed(db)
        for path in _backups(monitor).glob("[0-9a-f]" * len(files.digest(b""))):
            if path.name not in needed:
                path.unlink()


def _is_due(snapshot: Snapshot, stored: StoredFinding) -> bool:
    """Says whether to repair a violation unasked: not while it is put aside, nor once its repair was undone."""
    asked = {constraint.name for constraint in snapshot.config.constraints if constraint.auto_repair}
    memo, writes = stored.finding.memo, written_for(snapshot.db, stored.id)
    return (
        bool(memo.get("auto_repair"))
        and memo.get("constraint") in asked
        and stored.state is State.OPEN
        and not stored.unstable
        and not any(written.undone for written in writes if written.at == writes[0].at)
    )


def _apply(monitor: Monitor, finding_id: int, repair: Repair, who: str | None) -> Repair:
    """Writes each patch that has a file, and notes the repair in the finding's history. `who` is None if unasked."""
    now = monitor.now()
    patches: list[Patch] = []
    for patch in repair.patches:
        try:
            if patch.path:
                _write(monitor, finding_id, patch, patch.path, now, patches)
            patches.append(patch)
        except Unrepairable as error:
            patches.append(replace(patch, refusal=error.reason))
    done = replace(repair, patches=patches)
    if done.can_apply:
        with monitor.store.write() as db:
            add_event(db, finding_id, now, Happening.REPAIRED, who)
            if who is None:
                update_finding(db, finding_id, news_at=now)
    return done


def _write(monitor: Monitor, finding_id: int, patch: Patch, path: Path, now: datetime, earlier: list[Patch]) -> None:
    """Writes one patch. The backup and its record come first, so that after a kill the repair can be undone."""
    before, folder = files.digest(patch.old.body), _backups(monitor)
    roots = (os.path.realpath(site.root) for site in monitor.config.sites if site.root)
    if any(folder.resolve().is_relative_to(root) for root in roots):
        raise Unrepairable(say("Backups would be published, as the database is under a site’s root. Move it."))
    file = {"url": patch.url, "name": patch.name, "before": before, "after": files.digest(patch.new)}
    edits, written_id = quote_changes(Page(patch.old), Page(replace(patch.old, body=patch.new))), None
    try:
        folder.mkdir(0o700, exist_ok=True)
        files.write(folder / before, patch.old.body, folder)
        with monitor.store.write() as db:
            written_id = add_written(db, finding=finding_id, at=now, edits=edits, **file)
        if any(_is_same_write(patch, each) for each in earlier):
            return  # a link gives the file two addresses, and it was written under the other
        if path.resolve() != path or files.read(path) != patch.old.body:
            raise Unrepairable(say("{name} differs from the page that was crawled.", name=patch.name))
        files.write(path, patch.new, folder)
    except OSError as error:
        raise Unrepairable(say("{name} cannot be written: {error}.", name=patch.name, error=str(error))) from None
    finally:
        if written_id and files.read(path) != patch.new:
            with monitor.store.write() as db:
                forget_written(db, written_id)


def _is_same_write(patch: Patch, done: Patch) -> bool:
    return bool(patch.new == done.new and not done.refusal and patch.path and patch.path.samefile(done.path or ""))


def _to_undo(db: Connection, finding_id: int, urls: Collection[str] | None) -> list[WrittenFile]:
    """Lists what repairs wrote, newest first, however many runs it took.

    A finding that was resolved and has returned is another matter, so the repairs from before that wait for the next
    undo.
    """
    returns, returns_before = 0, {}
    for event in histories(db, [finding_id])[finding_id]:
        returns += event.what is Happening.RETURNED
        if event.what is Happening.REPAIRED:
            returns_before[event.at] = returns
    standing = [each for each in written_for(db, finding_id) if not each.undone and (not urls or each.url in urls)]
    if missing := set(urls or ()) - {each.url for each in standing}:
        raise SamepageError(f"Finding {finding_id} has no repair to undo on {min(missing)}.")
    if not standing:
        raise SamepageError(f"Finding {finding_id} has no repair to undo.")
    rounds = [returns_before.get(each.at, returns) for each in standing]  # a run that was killed left no event
    return [each for each, number in zip(standing, rounds, strict=True) if number == rounds[0]]


def _undo_steps(
    monitor: Monitor, snapshot: Snapshot, writes: list[WrittenFile]
) -> list[tuple[WrittenFile, Path, bytes]]:
    """Gives each write its file and the bytes to put back. Raises Unrepairable if that would lose someone's edit."""
    steps = []
    restored: dict[Path, str] = {}  # the digest that each file will have after the steps so far
    for written in writes:
        path = files.inside(files.root_of(snapshot.site_of(written.url)), written.name)
        body = files.read(backup := _backups(monitor) / written.before)
        if body is None or files.digest(body) != written.before:
            raise Unrepairable(say("The backup {backup} is missing or damaged.", backup=str(backup)))
        if (restored.get(path) or files.digest(files.read(path) or b"")) not in (written.after, written.before):
            raise Unrepairable(
                say("{name} has changed since. The old file is {backup}.", name=written.name, backup=str(backup))
            )
        restored[path] = written.before
        steps.append((written, path, body))
    return steps


def _backups(monitor: Monitor) -> Path:
    return monitor.store.beside("backups")
