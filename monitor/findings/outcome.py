"""Defines what a check concludes, as plain data: its findings, and what it has learned for its next turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection

from constraints.findings import Finding
from monitor.store.audits import Reminder, save_reminders
from monitor.store.catalogs import CatalogUpdate, forget_catalog, save_catalog
from monitor.store.constraints import Registered, Watch, delete_constraint, save_constraint
from monitor.store.sources import SourceUpdate, replace_places


@dataclass
class Outcome:
    """The result of one or more checks. A stored finding that it does not mention stays as it is."""

    found: list[Finding] = field(default_factory=list)  # these hold now; each replaces the stored one with its key
    cleared: set[str] = field(default_factory=set)  # keys that were looked at and do not hold; unknown ones are fine
    closed: set[str] = field(default_factory=set)  # keys that nothing asks about any more; they end without a mail
    constraints: list[tuple[Registered, Sequence[Watch]]] = field(default_factory=list)  # each with its places
    removed_constraints: set[str] = field(default_factory=set)  # by key
    catalogs: list[CatalogUpdate] = field(default_factory=list)
    removed_catalogs: set[str] = field(default_factory=set)  # by name
    sources: list[SourceUpdate] = field(default_factory=list)
    reminders: dict[str, dict[str, Reminder | None]] = field(default_factory=dict)  # by audit and address

    def add(self, other: "Outcome") -> None:
        """Merges the outcome of another check into this one."""
        self.found += other.found
        self.cleared |= other.cleared
        self.closed |= other.closed
        self.constraints += other.constraints
        self.removed_constraints |= other.removed_constraints
        self.catalogs += other.catalogs
        self.removed_catalogs |= other.removed_catalogs
        self.sources += other.sources
        self.reminders |= other.reminders


def save_learned(db: Connection, outcome: Outcome, now: datetime) -> None:
    """Stores all of an outcome but its findings, in the transaction that stores those."""
    for key in outcome.removed_constraints:
        delete_constraint(db, key)
    for registered, places in outcome.constraints:
        save_constraint(db, registered, places)
    for name in outcome.removed_catalogs:
        forget_catalog(db, name, now)
    for catalog in outcome.catalogs:
        save_catalog(db, catalog, now)
    for source in outcome.sources:
        replace_places(db, source)
    for audit, changes in outcome.reminders.items():
        save_reminders(db, audit, changes)
