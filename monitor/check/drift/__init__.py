"""The check for drift. Start at `follow`."""

from xxhash import xxh3_64_hexdigest

from monitor.check.outcome import Outcome
from monitor.config import Config
from monitor.snapshot import Snapshot
from monitor.store.drift import live_drift, unsettled_drift


def check(snapshot: Snapshot) -> Outcome:
    """A cycle with no edited page and no finding to look at again is spared the imports."""
    settings = _settings(snapshot.config)
    stored = live_drift(snapshot.db) if snapshot.changes else unsettled_drift(snapshot.db, settings)
    if not (stored or any(state.version and state.checked_version for state in snapshot.changes)):
        return Outcome()
    from monitor.check.drift.follow import Check

    return Check(snapshot, settings).run(stored)


def _settings(config: Config) -> str:
    """When these change, every finding is looked at again, although no page changed."""
    sites = [(site.name, site.archive, site.exclude, site.ignore, site.authority) for site in config.sites]
    return xxh3_64_hexdigest(repr((sites, config.discovery.enabled)).encode())
