"""Repairs: from a finding's stale quotes to the bytes of a corrected page."""

from constraints.repair.change import Unrepairable
from constraints.repair.patch import patch
from constraints.repair.wording import Current

__all__ = ["Current", "Unrepairable", "patch"]
