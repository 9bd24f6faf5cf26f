"""The check for drift."""

from monitor.check.drift.follow import check

__all__ = ["check"]
