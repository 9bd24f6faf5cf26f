"""Digests of the settings and decisions that discovery works from, by which it sees that they have changed."""

from sqlalchemy import Connection
from xxhash import xxh3_64_hexdigest

from monitor.catalogs.tracked import all_catalogs
from monitor.config import Config
from monitor.constraints.in_force import all_constraints
from monitor.store.database import Store
from monitor.store.postings import load_marks, set_marks
from monitor.store.proposals import decided
from monitor.store.sketched import mark_outdated, mark_unsearched


def follow_settings(store: Store, config: Config) -> None:
    """Marks the work that a change to the config undoes."""
    reading = {site.name: digest(site.ignore, site.archive) for site in config.sites}
    searching = digest(config.discovery)
    with store.read() as db:
        marks = load_marks(db)
    if (marks.reading, marks.searching) == (reading, searching):
        return
    with store.write() as db:
        mark_outdated(db, [name for name, mark in marks.reading.items() if reading.get(name) != mark])
        if marks.searching != searching:
            mark_unsearched(db, None)
            set_marks(db, paired=False)
        set_marks(db, reading=reading, searching=searching, offering="")


def decisions(db: Connection, config: Config) -> str:
    """A digest of all that users have settled, which leaves room for other proposals."""
    rules = [constraint.signature for constraint in all_constraints(db, config)]
    return digest(sorted(decided(db)), rules, [catalog.url for catalog in all_catalogs(db, config)])


def digest(*parts: object) -> str:
    return xxh3_64_hexdigest(ascii(parts).encode())
