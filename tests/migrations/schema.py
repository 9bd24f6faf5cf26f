"""Writes migrations/schema.sql, from which a new database is made, and the list of the fields that are stored as JSON.

python -m tests.migrations.schema
"""

import importlib
import json
import pkgutil
from importlib.resources import files
from pathlib import Path

from sqlalchemy import create_engine

import monitor.store
from constraints.drift.finding import Memo
from discovery.audit.lag import Lag
from discovery.facts import Fact
from monitor.store.codec import Codec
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
    """The names in the JSON that columns, memos and reminders hold: of each object, tuple and enum."""
    columns = (column for table in all_tables().tables.values() for column in table.columns)
    shapes = {column.type.shape for column in columns if isinstance(column.type, JsonOf)} | {Memo, Lag, Fact}
    return sorted({" ".join(map(str, names)) for shape in shapes for names in names_in(Codec(shape).schema)})


def names_in(part):
    if isinstance(part, dict):
        if "dataclass_name" in part:
            yield sorted(field["validation_alias"] for field in part["fields"])
        elif part.get("type") == "enum":
            yield [member.value for member in part["members"]]
        elif fields := getattr(part.get("cls") or part.get("function"), "_fields", None):
            yield fields  # a named tuple is stored as a list, so their order counts
        part = list(part.values())
    for each in part if isinstance(part, list) else ():
        yield from names_in(each)


if __name__ == "__main__":
    FILE.write_text(declared())
    FIELDS.write_text(json.dumps(stored_fields(), indent=1) + "\n")
