"""Repairs of a site's own files: plan, apply and undo."""

from monitor.repair.apply import apply_repair, can_undo, drop_old_backups, repair_automatically, undo_repair
from monitor.repair.plan import Declined, Patch, Repair, plan_repair

__all__ = [
    "Declined",
    "Patch",
    "Repair",
    "apply_repair",
    "can_undo",
    "drop_old_backups",
    "plan_repair",
    "repair_automatically",
    "undo_repair",
]
