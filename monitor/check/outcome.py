"""What a check concludes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sqlalchemy import Connection

from constraints.findings import Finding


@dataclass
class Outcome:
    """A stored finding that it does not mention stays as it is."""

    found: list[Finding] = field(default_factory=list)  # these hold now; each replaces the stored one with its key
    cleared: set[str] = field(default_factory=set)  # keys that were looked at and do not hold; unknown ones are fine
    closed: set[str] = field(default_factory=set)  # keys that nothing asks about any more; they end without a mail
    writes: list[Callable[[Connection], object]] = field(default_factory=list)  # run in the findings' transaction

    def add(self, other: "Outcome") -> None:
        self.found += other.found
        self.cleared |= other.cleared
        self.closed |= other.closed
        self.writes += other.writes
