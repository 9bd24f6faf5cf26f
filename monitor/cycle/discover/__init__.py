"""Discovery's pass: take in the pages that changed, search them for inclusions, and offer the best proposals.

Each step records what it leaves to the next in the transaction that stores its own results, so a kill loses nothing.
"""

from filelock import Timeout

from monitor.app import Monitor, Progress
from monitor.config import Config
from monitor.cycle.batches import WorkerRun
from monitor.cycle.discover import offering, searching
from monitor.cycle.discover.marks import decisions, follow_settings
from monitor.store.marks import load_marks
from monitor.store.sketches import changed_pages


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
    follow_settings(monitor.store, config)
    with monitor.store.read() as db:
        changed, settled = changed_pages(db), decisions(db, config)
        if not changed and load_marks(db).offering == settled:
            return

    with WorkerRun(monitor, config, progress) as job:
        searching.search_pages(job, searching.take_in(job, changed))
        offering.offer(job, settled)
