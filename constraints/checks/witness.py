"""What is known of a place besides what it says, by which a dispute is decided."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from constraints.findings import Quote


@dataclass(frozen=True, slots=True)
class Change:
    """When a place last changed at the point at issue, and what it said before."""

    at: datetime
    was: Quote
    vouched: bool = False  # its owner was asked about it, and acknowledged it


class Witness(NamedTuple):
    url: str
    site: str | None = None
    authority: bool = False
    change: Change | None = None
