import shutil
import sqlite3
import stat
from contextlib import closing
from importlib.resources import files

import pytest
from alembic.script import ScriptDirectory

from monitor.store.database import FORMAT, Store
from monitor.store.schema import take_ids
from monitor.store.sites import register_sites, site_id, site_state, update_site
from monitor.system.errors import SamepageError


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "a 100% new folder" / "samepage.db")) as opened:
        yield opened


def change(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_the_format_is_the_newest_revision():
    assert ScriptDirectory(str(files("migrations"))).get_current_head() == FORMAT


def test_an_older_database_is_upgraded_without_losing_the_children_of_a_rebuilt_table(store, tmp_path, monkeypatch):
    change(store.path, "INSERT INTO pages (id, url) VALUES (1, 'https://example.edu/')")
    change(store.path, "INSERT INTO links VALUES (1, x'00')")
    later = shutil.copytree(files("migrations"), tmp_path / "100% later")
    (later / "versions" / "next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{FORMAT}'\n"
        "def upgrade():\n    with op.batch_alter_table('pages', recreate='always') as pages: pages.drop_column('etag')"
    )
    monkeypatch.setattr("monitor.store.database.files", lambda _: later)
    monkeypatch.setattr("monitor.store.database.FORMAT", "9000")
    with closing(Store(store.path)) as upgraded, upgraded.read() as db:
        assert db.exec_driver_sql("SELECT version_num, count(*) FROM alembic_version, links").one() == ("9000", 1)
        assert "etag" not in db.exec_driver_sql("SELECT * FROM pages").mappings().one()


def test_only_its_owner_can_read_the_database(store):
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600


def test_a_newer_database_is_refused(store):
    change(store.path, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SamepageError, match="written by a newer Samepage"):
        Store(store.path)


def test_another_programs_database_is_left_alone(tmp_path):
    change(path := tmp_path / "other.db", "CREATE TABLE orders (id)")
    before = path.read_bytes()
    with pytest.raises(SamepageError, match="another program"):
        Store(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (path := tmp_path / "notes.db").write_text("Dear diary, " * 100)
    with pytest.raises(SamepageError, match=r"notes\.db cannot be used: file is not a database"):
        Store(path)


def test_a_write_that_fails_changes_nothing(store):
    with pytest.raises(KeyError), store.write() as db:
        take_ids(db, 5)
        raise KeyError
    with store.write() as db:
        assert take_ids(db) == range(1, 2)


def test_a_backup_during_a_write_holds_what_was_committed(store, tmp_path):
    with store.write() as db:
        update_site(db, "site", failures=1)
    with store.write() as db:
        update_site(db, "site", failures=2)
        store.back_up(tmp_path / "copy.db")
    with closing(Store(tmp_path / "copy.db")) as copy, copy.read() as db:
        assert site_state(db, "site").failures == 1
        assert db.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_a_backup_never_replaces_the_database(store):
    with pytest.raises(SamepageError, match="the database itself"):
        store.back_up(store.path)


def test_a_writer_holds_the_lock_from_its_start(store):
    other = sqlite3.connect(store.path, timeout=0)
    with closing(other), store.write(), pytest.raises(sqlite3.OperationalError, match="locked"):
        other.execute("BEGIN IMMEDIATE")


def test_an_old_sqlite_is_named_as_the_cause_and_no_database_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(SamepageError, match=r"has SQLite 3\.31\.1, and Samepage needs 3\.35"):
        Store(tmp_path / "samepage.db")
    assert not list(tmp_path.iterdir())


def test_a_renamed_site_keeps_its_id_and_a_new_one_gets_its_own(store):
    with store.write() as db:
        register_sites(db, {"old": "https://a.example.edu/"})
        first = site_id(db, "old")
        register_sites(db, {"new": "https://a.example.edu/", "other": "https://b.example.edu/"})
        assert site_id(db, "new") == first != site_id(db, "other")
