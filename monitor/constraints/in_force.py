"""What every cycle asks of the constraints."""

from sqlalchemy import Connection

from constraints.constraint import Constraint
from monitor.config import Config
from monitor.constraints.registry import load_registry


def all_constraints(db: Connection, config: Config) -> list[Constraint]:
    """With their places as they are now."""
    return [each.current for each in load_registry(db, config).in_force]


def named_pages(db: Connection, config: Config) -> set[str]:
    """The pages that constraints need. Outside the sites, only those that the config names may be requested."""
    prefixes = tuple(site.prefix for site in config.sites)
    places = ((each, place) for each in load_registry(db, config).in_force for place in each.constraint.places)
    return {place.url for each, place in places if each.is_in_config or place.url.startswith(prefixes)}
