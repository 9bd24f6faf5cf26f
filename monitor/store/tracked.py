"""The catalogs that were accepted from proposals."""

from sqlalchemy import Column, Connection, Table, Text, select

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
