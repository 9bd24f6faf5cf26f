"""Which catalogs there are besides the config's. Every cycle asks, so it loads nothing of their contents."""

from sqlalchemy import Column, Connection, Table, Text, exists, select, table

from monitor.store.schema import metadata

accepted = Table(
    "accepted_catalogs", metadata, Column("name", Text, primary_key=True), Column("url", Text, nullable=False)
)


def accepted_catalogs(db: Connection) -> dict[str, str]:
    """The address of each, by name."""
    return dict(db.execute(select(accepted).order_by(accepted.c.name)).all())


def add_accepted(db: Connection, name: str, url: str) -> None:
    db.execute(accepted.insert(), {"name": name, "url": url})


def remove_accepted(db: Connection, name: str) -> None:
    db.execute(accepted.delete().where(accepted.c.name == name))


def has_read_catalogs(db: Connection) -> bool:
    """Tracked or not: what is stored of a removed catalog has yet to be dropped."""
    return bool(db.scalar(select(exists().select_from(table("catalogs")))))
