"""The constraints of an installation: listing, adding, removing, rehearsing and following them."""

from importlib import import_module
from typing import TYPE_CHECKING

from monitor.constraints.registry import all_constraints, named_pages

if TYPE_CHECKING:
    from constraints.checks.reading import Rehearsal, rehearse
    from monitor.constraints.accepted import (
        add_constraint,
        constraint_from_finding,
        constraint_from_places,
        forbid_text,
        remove_constraint,
    )
    from monitor.constraints.listing import ConstraintState, count_constraints, list_constraints
    from monitor.constraints.toml import constraints_toml, place_toml


__all__ = [
    "ConstraintState",
    "Rehearsal",
    "add_constraint",
    "all_constraints",
    "constraint_from_finding",
    "constraint_from_places",
    "constraints_toml",
    "count_constraints",
    "forbid_text",
    "list_constraints",
    "named_pages",
    "place_toml",
    "rehearse",
    "remove_constraint",
]


def __getattr__(name: str) -> object:
    """Every cycle imports this package, and most need only the registry."""
    if name not in __all__:
        raise AttributeError(name)
    homes = ("constraints.checks.reading", *(f"{__name__}.{module}" for module in ("toml", "listing", "accepted")))
    return next(getattr(module, name) for module in map(import_module, homes) if hasattr(module, name))
