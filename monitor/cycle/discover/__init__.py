"""Takes in the pages that changed, searches them for inclusions, and offers the best proposals.

Each step records what it leaves to the next in the transaction that stores its own results, so a kill loses nothing.
"""

from filelock import Timeout
from sqlalchemy import Connection

from monitor.app import Monitor, Progress
from monitor.config import Config
from monitor.cycle.batches import WorkerRun
from monitor.cycle.catalogs.tracked import all_catalogs
from monitor.cycle.constraints.registry import all_constraints
from monitor.cycle.discover import offering, searching
from monitor.store.database import Store
from monitor.store.marks import digest, load_marks, set_marks, settings_digest
from monitor.store.proposals import decided
from monitor.store.repeats import repeats
from monitor.store.sketches import changed_pages, mark_all_changed


def discover(monitor: Monitor, progress: Progress | None = None) -> None:
    """Brings the proposals up to date with the indexed pages. If another process is at it, that one is left to."""
    config = monitor.config  # the daemon may load another meanwhile
    try:
        with monitor.store.lock("discover").acquire(timeout=0):
            if config.discovery.enabled:
                _update_proposals(monitor, config, progress)
    except Timeout:
        return


def _update_proposals(monitor: Monitor, config: Config, progress: Progress | None) -> None:
    _follow_settings(monitor.store, config)
    with monitor.store.read() as db:
        changed, settled = changed_pages(db), _decisions(db, config)
        if not changed and load_marks(db).offering == settled:
            return

    with WorkerRun(monitor, config, progress) as job:
        searching.search_pages(job, searching.take_in(job, changed))
        offering.offer(job, settled)


def _follow_settings(store: Store, config: Config) -> None:
    """Has every page taken in again once the config says otherwise which pages count, or how they are searched."""
    settings = settings_digest(config, config.discovery)
    with store.read() as db:
        if load_marks(db).searching == settings:
            return
    with store.write() as db:
        db.execute(repeats.delete())
        mark_all_changed(db)
        set_marks(db, searching=settings, offering="", paired=False)


def _decisions(db: Connection, config: Config) -> str:
    """Makes a digest of all that users have settled, which leaves room for other proposals."""
    rules = [constraint.signature for constraint in all_constraints(db, config)]
    return digest(decided(db), rules, [catalog.url for catalog in all_catalogs(db, config)])
