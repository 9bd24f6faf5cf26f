"""What every cycle asks of the constraints. An installation without any is spared the imports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlalchemy import Connection

from constraints.constraint import Constraint
from monitor.config import Config
from monitor.store.schema import has_rows

if TYPE_CHECKING:
    from monitor.store.constraints import Registered


def uses_constraints(db: Connection, config: Config) -> bool:
    """Also while what is stored of a removed one has yet to be dropped."""
    return bool(config.constraints) or has_rows(db, "constraints")


def all_constraints(db: Connection, config: Config) -> list[Constraint]:
    """With their places as they are now."""
    return [each.current for each in _in_force(db, config)]


def named_pages(db: Connection, config: Config) -> set[str]:
    """The pages that constraints need. Outside the sites, only those that the config names may be requested."""
    prefixes = tuple(site.prefix for site in config.sites)
    places = ((each, place) for each in _in_force(db, config) for place in each.constraint.places)
    return {place.url for each, place in places if each.is_in_config or place.url.startswith(prefixes)}


def _in_force(db: Connection, config: Config) -> list[Registered]:
    if not uses_constraints(db, config):
        return []
    from monitor.constraints.registry import load_registry

    return load_registry(db, config).in_force
