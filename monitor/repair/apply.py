"""Writes repairs to a site's files, and takes them back."""

import logging
import os
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from constraints.edited import quote_changes
from constraints.findings import Kind, State
from constraints.repair.correction import Unrepairable
from monitor.app import Monitor
from monitor.errors import SamepageError
from monitor.repair import files
from monitor.repair.plan import Declined, Patch, Repair, plan, plan_repair
from monitor.snapshot import Snapshot, snapshot_of
from monitor.store.findings import Happening, StoredFinding, add_event, update_finding
from monitor.store.repairs import Written, add_written, backups_needed, forget_written, mark_undone, written_for
from pages.message import say
from pages.page import Page

log = logging.getLogger(__name__)

_LOCK = "repair"


def apply_repair(monitor: Monitor, finding_id: int, who: str) -> Repair:
    """In what it returns, the patches without a refusal have been written."""
    with monitor.store.lock(_LOCK):
        return _apply(monitor, finding_id, plan_repair(monitor, finding_id), who)


def repair_automatically(monitor: Monitor) -> set[str]:
    """Repairs the violations of constraints with `repair = "auto"`. Returns the addresses of the pages written."""
    repaired: set[str] = set()
    with monitor.store.lock(_LOCK):
        with snapshot_of(monitor) as snapshot:
            due = [stored for stored in snapshot.findings(Kind.VIOLATION) if _is_due(snapshot, stored)]
        for stored in due:
            with snapshot_of(monitor) as snapshot:
                planned = plan(snapshot, stored)
            done = _apply(monitor, stored.id, planned, who=None)
            repaired |= {patch.url for patch in done.patches if not patch.refusal}
            refused = [Declined(patch.url, patch.refusal) for patch in done.patches if patch.refusal]
            for url, reason in refused + done.declined:
                log.warning("Finding %d was not repaired on %s: %s", stored.id, url, reason)
    return repaired


def undo_repair(monitor: Monitor, finding_id: int) -> list[Path]:
    """Restores the files of a finding's last repair. If one of them has been edited since, none is touched."""
    with monitor.store.lock(_LOCK):
        try:
            with snapshot_of(monitor) as snapshot:
                standing = [written for written in written_for(snapshot.db, finding_id) if not written.undone]
                last = [written for written in standing if written.at == standing[0].at]
                originals = [(written, *_original(monitor, snapshot, written)) for written in last]
            for written, path, body in originals:
                files.write(path, body)
                with monitor.store.write() as db:
                    mark_undone(db, written.id)
        except (Unrepairable, OSError) as error:
            raise SamepageError(f"The repair of finding {finding_id} cannot be undone: {error}") from None
    if not originals:
        raise SamepageError(f"Finding {finding_id} has no repair to undo.")
    return [path for _, path, _ in originals]


def drop_old_backups(monitor: Monitor) -> None:
    """Those of the repairs that retention has let go."""
    with monitor.store.lock(_LOCK), monitor.store.read() as db:
        needed = backups_needed(db)
        for path in _backups(monitor).glob("[0-9a-f]" * len(files.digest(b""))):
            if path.name not in needed:
                path.unlink()


def _is_due(snapshot: Snapshot, stored: StoredFinding) -> bool:
    """Not while someone has put it aside, and never again once someone has undone it."""
    asked = {constraint.name for constraint in snapshot.config.constraints if constraint.auto_repair}
    memo = stored.finding.memo
    return (
        bool(memo.get("auto_repair"))
        and memo.get("constraint") in asked
        and stored.state is State.OPEN
        and not stored.unstable
        and not any(written.undone for written in written_for(snapshot.db, stored.id)[:1])
    )


def _apply(monitor: Monitor, finding_id: int, repair: Repair, who: str | None) -> Repair:
    now, patches = monitor.now(), []
    for patch in repair.patches:
        try:
            if patch.path:
                _write(monitor, finding_id, patch, patch.path, now)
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


def _write(monitor: Monitor, finding_id: int, patch: Patch, path: Path, now: datetime) -> None:
    """The backup and its record come first, so that a kill at any point leaves a repair that can be undone."""
    before, folder = files.digest(patch.old.body), _backups(monitor)
    roots = (os.path.realpath(site.root) for site in monitor.config.sites if site.root)
    if any(folder.resolve().is_relative_to(root) for root in roots):
        raise Unrepairable(say("Backups would be published, as the database is under a site’s root. Move it."))
    file = {"url": patch.url, "name": patch.name, "before": before, "after": files.digest(patch.new)}
    edits, written_id = quote_changes(Page(patch.old), Page(replace(patch.old, body=patch.new))), None
    try:
        folder.mkdir(0o700, exist_ok=True)
        files.write(folder / before, patch.old.body)
        with monitor.store.write() as db:
            written_id = add_written(db, finding=finding_id, at=now, edits=edits, **file)
        if path.resolve() != path or files.read(path) != patch.old.body:
            raise Unrepairable(say("{name} differs from the page that was crawled.", name=patch.name))
        files.write(path, patch.new)
    except OSError as error:
        raise Unrepairable(say("{name} cannot be written: {error}.", name=patch.name, error=str(error))) from None
    finally:
        if written_id and files.read(path) != patch.new:
            with monitor.store.write() as db:
                forget_written(db, written_id)


def _original(monitor: Monitor, snapshot: Snapshot, written: Written) -> tuple[Path, bytes]:
    path = files.inside(files.root_of(snapshot.site_of(written.url)), written.name)
    body = files.read(backup := _backups(monitor) / written.before)
    if body is None or files.digest(body) != written.before:
        raise Unrepairable(say("The backup {backup} is missing or damaged.", backup=str(backup)))
    if files.digest(files.read(path) or b"") not in (written.after, written.before):
        raise Unrepairable(
            say("{name} has changed since. The old file is {backup}.", name=written.name, backup=str(backup))
        )
    return path, body


def _backups(monitor: Monitor) -> Path:
    return monitor.store.beside("backups")
