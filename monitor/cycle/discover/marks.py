"""Digests of the settings and decisions that discovery works from, by which it sees that they have changed."""

from sqlalchemy import Connection
from xxhash import xxh3_64_hexdigest

from monitor.config import Config
from monitor.cycle.catalogs.tracked import all_catalogs
from monitor.cycle.constraints.registry import all_constraints
from monitor.store.database import Store
from monitor.store.marks import load_marks, set_marks
from monitor.store.proposals import decided
from monitor.store.repeats import repeats
from monitor.store.sketches import mark_all_changed


def follow_settings(store: Store, config: Config) -> None:
    """Has every page taken in again once the config says otherwise which pages count, or how they are searched."""
    searching = digest(config.discovery, [(site.name, site.archive, site.current) for site in config.sites])
    with store.read() as db:
        if load_marks(db).searching == searching:
            return
    with store.write() as db:
        db.execute(repeats.delete())
        mark_all_changed(db)
        set_marks(db, searching=searching, offering="", paired=False)


def decisions(db: Connection, config: Config) -> str:
    """Makes a digest of all that users have settled, which leaves room for other proposals."""
    rules = [constraint.signature for constraint in all_constraints(db, config)]
    return digest(decided(db), rules, [catalog.url for catalog in all_catalogs(db, config)])


def digest(*parts: object) -> str:
    return xxh3_64_hexdigest(ascii(parts).encode())
