"""Discovery's pass: sketch the changed pages, search them, file them in the index, and offer the best proposals.

Each step records what it leaves to the next in the transaction that stores its own results, so a kill loses nothing.
"""

from filelock import Timeout
from sqlalchemy import Connection

from monitor.app import Monitor, Progress
from monitor.catalogs.tracked import all_catalogs
from monitor.check import suspects
from monitor.config import Config
from monitor.constraints.in_force import all_constraints
from monitor.discover.job import Job, Stopped, digest
from monitor.store import sketches
from monitor.store.postings import load_marks, set_marks
from monitor.store.proposals import decided


def discover(monitor: Monitor, progress: Progress | None = None) -> int:
    """Returns the number of new proposals. If another process is discovering, it leaves the work to that one."""
    try:
        with monitor.store.lock("discover").acquire(timeout=0):
            job = Job(monitor, progress)
            new = _run(job) if job.config.discovery.enabled else 0
            suspects.record(monitor)
            return new
    except (Timeout, Stopped):
        return 0


def _run(job: Job) -> int:
    _follow_settings(job)
    with job.store.read() as db:
        outdated = sketches.outdated_pages(db, job.site_names)
        decisions = _decisions(db, job.config)
        if not outdated and load_marks(db).offering == decisions:
            return 0
    # These import NumPy, which would take longer than all of a cycle in which nothing changed.
    from monitor.discover import filing, offering, reading, searching

    edits = reading.sketch_pages(job, outdated)
    searching.search_pages(job, edits)
    filing.file_pages(job)
    return offering.offer(job, decisions)


def _follow_settings(job: Job) -> None:
    """Marks the work that a change to the config undoes."""
    reading = {site.name: digest(site.ignore, site.archive) for site in job.config.sites}
    searching = digest(job.config.discovery)
    with job.store.read() as db:
        marks = load_marks(db)
    if (marks.reading, marks.searching) == (reading, searching):
        return
    with job.store.write() as db:
        sketches.mark_outdated(db, [name for name, mark in marks.reading.items() if reading.get(name) != mark])
        if marks.searching != searching:
            sketches.mark_unsearched(db, None)
            set_marks(db, paired=False)
        set_marks(db, reading=reading, searching=searching, offering="")


def _decisions(db: Connection, config: Config) -> str:
    """A digest of all that users have settled, which leaves room for other proposals."""
    rules = [constraint.signature for constraint in all_constraints(db, config)]
    return digest(sorted(decided(db)), rules, [catalog.url for catalog in all_catalogs(db, config)])
