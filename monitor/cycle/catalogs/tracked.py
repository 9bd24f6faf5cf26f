"""Lists, adds and removes the tracked catalogs: those of the config, and those accepted from proposals."""

from itertools import count

from sqlalchemy import Connection

from monitor.config import Config
from monitor.config.rules import Catalog
from monitor.store.catalogs import accepted_catalogs, add_accepted, remove_accepted
from monitor.system.errors import SamepageError
from pages.message import say
from pages.urls import normalise


def all_catalogs(db: Connection, config: Config) -> list[Catalog]:
    """Lists the tracked catalogs. A table in the config replaces an accepted catalog with its name or address."""
    names = {catalog.name for catalog in config.catalogs}
    urls = {normalise(url) for catalog in config.catalogs for url in catalog.url}
    accepted = accepted_catalogs(db).items()
    others = [Catalog(name=name, url=(url,)) for name, url in accepted if name not in names and url not in urls]
    return [*config.catalogs, *others]


def catalog_named(db: Connection, config: Config, name: str) -> Catalog:
    catalogs = {catalog.name: catalog for catalog in all_catalogs(db, config)}
    if not catalogs:
        raise SamepageError(say("There is no catalog “{name}”. Add a [[catalog]] table to the config.", name=name))
    if name not in catalogs:
        others = ", ".join(catalogs)
        raise SamepageError(say("There is no catalog “{name}”. There are: {others}.", name=name, others=others))
    return catalogs[name]


def track(db: Connection, config: Config, name: str, url: str) -> str:
    """Tracks a list page from the next cycle on. Returns the catalog's name, numbered if that one is taken."""
    catalogs = all_catalogs(db, config)
    for catalog in catalogs:
        if normalise(url) in map(normalise, catalog.url):
            return catalog.name
    taken = {catalog.name for catalog in catalogs} | set(accepted_catalogs(db))
    if name in taken:
        name = next(numbered for number in count(2) if (numbered := f"{name} {number}") not in taken)
    add_accepted(db, name, normalise(url))
    return name


def untrack(db: Connection, config: Config, name: str) -> str:
    """Stops tracking an accepted catalog, and returns the address of its list."""
    if (catalog := catalog_named(db, config, name)) in config.catalogs:
        reason = say("The catalog “{name}” comes from the config file. Remove its [[catalog]] table there.", name=name)
        raise SamepageError(reason)
    remove_accepted(db, name)
    return catalog.url[0]
