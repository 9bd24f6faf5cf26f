"""Writes migrations/schema.sql, from which a new database is made, and the list of the fields that are stored as JSON.

python -m tests.migrations.schema
"""

import importlib
import json
import pkgutil
from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import create_engine

import monitor.store
from constraints.drift.finding import Memo
from discovery.audit.lag import Lag
from discovery.facts import Fact
from monitor.store.database import FORMAT
from monitor.store.schema import JsonOf, metadata

FILE = files("migrations") / "schema.sql"
FIELDS = Path(__file__).with_name(f"fields-{FORMAT}.json")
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


def stored_fields():
    """The names in the JSON that columns, memos and reminders hold: each class's fields, and each enum's values."""
    columns = (column for table in all_tables().tables.values() for column in table.columns)
    shapes = {column.type.shape for column in columns if isinstance(column.type, JsonOf)} | {Memo, Lag, Fact}
    found = set()
    for schema in (TypeAdapter(shape).json_schema() for shape in shapes):
        for part in (schema, *schema.get("$defs", {}).values()):
            found.add(" ".join(map(str, part.get("properties") or part.get("enum") or ())))
    return sorted(found - {""})


if __name__ == "__main__":
    FILE.write_text(declared())
    FIELDS.write_text(json.dumps(stored_fields(), indent=1) + "\n")
