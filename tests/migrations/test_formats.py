import json
import lzma
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import samepage
from monitor.cycle.constraints.registry import list_constraints
from monitor.store.database import FORMAT
from monitor.store.index import KEY_TABLES
from tests.migrations import schema
from tests.migrations.story import CONFIG, COURSES, pages, publish, row_counts
from tests.support.installation import Installation
from tests.support.university import university

# These are made again from the other tables.
REBUILT = ("claim", "finding_pages", "proposal_drafts", "page_keys", "sketch", "posting", "promising", "unfiled")
KEPT = sorted(Path(__file__).parent.glob("format-*.db.xz"))


@pytest.fixture(params=KEPT, ids=lambda path: path.name)
def kept(request, tmp_path):
    (tmp_path / "samepage.db").write_bytes(lzma.decompress(request.param.read_bytes()))
    installation = Installation(tmp_path, CONFIG)
    installation.wait("1d")
    installation.rows = json.loads(request.param.with_suffix("").with_suffix(".json").read_text())
    with installation.monitor:
        yield installation


def test_a_database_of_the_present_format_is_kept():
    assert KEPT[-1].name == f"format-{FORMAT}.db.xz"


def test_a_new_database_has_the_tables_that_the_code_declares():
    assert schema.FILE.read_text() == schema.declared()


def test_no_stored_field_is_renamed_without_a_new_format():
    assert schema.stored_fields() == json.loads(schema.FIELDS.read_text())


def test_the_revisions_bring_a_kept_database_to_the_tables_that_the_code_declares(kept):
    options = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith(KEY_TABLES)}
    with kept.monitor.store.read() as db:
        assert compare_metadata(MigrationContext.configure(db, opts=options), schema.all_tables()) == []


def test_a_kept_database_opens_with_every_row_readable(kept):
    lasting = {table: rows for table, rows in kept.rows.items() if not table.startswith(REBUILT)}
    assert row_counts(kept.monitor.store.path).items() >= lasting.items()
    with kept.monitor.store.read() as db:
        assert sum(len(db.execute(table.select()).all()) for table in schema.all_tables().tables.values()) > 100
    assert sorted(stored.finding.kind for stored in kept.findings()) == ["drift", "mismatch", "violation"]
    assert [stored.record.title for stored in samepage.list_records(kept.monitor, "courses")] == list(COURSES)
    assert len(list_constraints(kept.monitor)) == 2
    assert len(samepage.find(kept.monitor, "2027-05-01").quotes) == 2


def test_a_kept_database_goes_on_where_it_stopped(kept):
    site = pages(phone="020 7946 0777") | university("15 May 2027")
    site["/visit"] = site["/visit"].replace("£4.50", "£5.00")
    publish(kept, site)
    assert [stored.finding.kind for stored in kept.findings(states=["resolved"])] == ["drift", "mismatch"]
    assert [(stored.finding.kind, stored.state) for stored in kept.findings(states=["open"])] == [("violation", "open")]
