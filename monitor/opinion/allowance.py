"""What one cycle has asked of the model so far."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Allowance:
    """A cycle's checks draw on it first, and its audit gets what is left."""

    resting_until: datetime | None = None  # after a failure, so that one cycle does not queue behind another's wait
    seen: set[str] = field(default_factory=set)  # the ids of the questions that were asked or skipped
    asked: int = 0
    seconds: float = 0
    has_problem: bool = False

    def renewed(self) -> "Allowance":
        """Gives the allowance of the next cycle."""
        return Allowance(self.resting_until)
