"""Whether catalogs are in use, for cycles that would otherwise load all of segmentation to find out."""

from sqlalchemy import Connection, exists, select, table


def has_read_catalogs(db: Connection) -> bool:
    """Tracked or not: what is stored of a removed catalog has yet to be dropped."""
    return bool(db.scalar(select(exists().select_from(table("catalogs")))))
