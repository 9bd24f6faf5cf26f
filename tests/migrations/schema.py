"""Writes migrations/schema.sql, from which a new database is made: `python -m tests.migrations.schema`."""

import importlib
import pkgutil
from importlib.resources import files

from sqlalchemy import create_engine

import monitor.store
from monitor.store.schema import metadata

FILE = files("migrations") / "schema.sql"
HEADING = "-- The tables that monitor/store declares. Renew with: python -m tests.migrations.schema\n\n"
DECLARED = """
    SELECT sql FROM sqlite_schema WHERE sql NOTNULL AND name != 'sqlite_sequence'
    AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY tbl_name, type DESC, name"""


def all_tables():
    for module in pkgutil.iter_modules(monitor.store.__path__):
        importlib.import_module(f"monitor.store.{module.name}")
    return metadata


def tidy(sql):
    return sql.strip().replace("\n WITHOUT", " WITHOUT").replace(" \n", "\n").replace("\t", "    ") + ";\n"


def declared():
    with create_engine("sqlite://").connect() as db:
        all_tables().create_all(db)
        statements = db.exec_driver_sql(DECLARED).scalars()
        return HEADING + "\n".join(tidy(sql) for sql in statements)


if __name__ == "__main__":
    FILE.write_text(declared())
