"""Discovery's pass: sketch the changed pages, search them, file them in the index, and offer the best proposals.

Each step records what it leaves to the next in the transaction that stores its own results, so a kill loses nothing.
"""

from filelock import Timeout

from monitor.app import Monitor, Progress
from monitor.config import Config
from monitor.discover import filing, offering, reading, searching
from monitor.discover.job import Job
from monitor.discover.marks import decisions, follow_settings
from monitor.store.postings import load_marks
from monitor.store.sketched import outdated_pages


def discover(monitor: Monitor, progress: Progress | None = None) -> None:
    """If another process is discovering, it leaves the work to that one."""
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
        outdated = outdated_pages(db, [site.name for site in config.sites])
        settled = decisions(db, config)
        if not outdated and load_marks(db).offering == settled:
            return

    with Job(monitor, config, progress) as job:
        edits = reading.sketch_pages(job, outdated)
        searching.search_pages(job, edits)
        filing.file_pages(job)
        offering.offer(job, settled)
