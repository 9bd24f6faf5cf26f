"""Opens the database, brings it to this version's format, and hands out transactions and locks."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from threading import RLock

from alembic import command
from alembic.config import Config
from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DBAPIError

from monitor.system.errors import SamepageError

FORMAT = "0002"  # the newest revision under migrations/
OLDEST_SQLITE = (3, 35)  # the first with RETURNING
BUSY_SECONDS = 120  # longer than the largest commit, so that a second process waits instead of failing
LARGEST_LOG = 64 << 20  # bytes that the write-ahead log shrinks back to
# A compressed page takes a few kilobytes, so the default blocks of four would be left half empty.
_LAYOUT = ("page_size = 16384", "auto_vacuum = INCREMENTAL", "journal_mode = WAL")
_STORAGE_FAULTS = ("FULL", "IOERR", "CANTOPEN", "READONLY", "NOTADB", "CORRUPT", "BUSY")


class Store:
    def __init__(self, path: Path) -> None:
        _require_sqlite()
        self.path = path
        self._writer = RLock()  # threads queue here, since SQLite would have them sleep and try again
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                # It may hold pages from behind a sign-in. SQLite gives its side files the same mode.
                os.close(os.open(path, os.O_CREAT, 0o600))
        except OSError as error:
            raise SamepageError(f"The database {path} cannot be made: {error.strerror}.") from None
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # The driver's own transactions leave DDL out, so `_transaction` begins them.
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _prepare)
        self._migrate()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Opens a view of the database that later commits do not change."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Opens a transaction that commits at its end. Other writers wait, so it must never span the network."""
        with self._writer, self._transaction("BEGIN IMMEDIATE") as db:
            yield db
            db.commit()

    def beside(self, name: str) -> Path:
        """Returns the path for a file or folder that belongs with this database."""
        return self.path.with_name(f"{self.path.stem}-{name}")

    def lock(self, job: str) -> FileLock:
        """Returns a job's lock, which one thread of one process holds at a time, and which a kill frees."""
        folder = self.beside("locks")
        folder.mkdir(exist_ok=True)
        return FileLock(folder / job)

    def is_locked(self, job: str) -> bool:
        """Says whether a job's lock is held. It asks with a shared lock, so no other asker passes for the holder."""
        try:
            with (self.beside("locks") / job).open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def back_up(self, target: Path) -> None:
        """Writes a consistent copy of the database, even while others are writing."""
        if target.resolve() == self.path.resolve():
            raise SamepageError(f"{target} is the database itself. Choose another name for the backup.")
        partial = target.with_name(f"{target.name}.partial")
        try:
            partial.unlink(missing_ok=True)
            partial.touch(0o600)
            with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as source:
                source.execute("VACUUM INTO ?", (str(partial),))
            with closing(sqlite3.connect(partial)) as copy:
                copy.execute("PRAGMA journal_mode = WAL")  # a copy loses the mode, and must be ready to take over
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            partial.replace(target)
        except (OSError, sqlite3.Error) as error:
            partial.unlink(missing_ok=True)
            raise SamepageError(f"The backup {target} cannot be written: {error}.") from None

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, *statements: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                for statement in statements:
                    db.exec_driver_sql(statement)
                yield db
        except (DBAPIError, sqlite3.Error) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            if getattr(cause, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_STORAGE_FAULTS):
                raise SamepageError(f"The database {self.path} cannot be used: {cause}.") from error
            raise

    def _migrate(self) -> None:
        with self.read() as db:
            if self._format(db) == FORMAT:
                return
        # With foreign keys on, a revision that rebuilds a parent table would delete its children.
        setup = [f"PRAGMA {setting}" for setting in (*_LAYOUT, "foreign_keys = OFF")]
        with self.lock("migrate"), self._transaction(*setup, "BEGIN IMMEDIATE") as db:
            (_upgrade if self._format(db) else _create)(db)
            db.commit()
        self._engine.dispose()

    def _format(self, db: Connection) -> str | None:
        if not (tables := inspect(db).get_table_names()):
            return None
        found = "alembic_version" in tables and db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if not found or not (len(found) == len(FORMAT) and found.isdecimal()):
            raise SamepageError(f"{self.path} is another program’s database. Choose another path under [storage].")
        if found > FORMAT:
            raise SamepageError(f"{self.path} was written by a newer Samepage (format {found}); upgrade to open it.")
        return str(found)


def _require_sqlite() -> None:
    with closing(sqlite3.connect(":memory:")) as db:
        (has_search,) = db.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()
    if sqlite3.sqlite_version_info < OLDEST_SQLITE or not has_search:
        found = f"SQLite {sqlite3.sqlite_version}{'' if has_search else ' without FTS5'}"
        raise SamepageError(
            f"This Python has {found}, and Samepage needs {'.'.join(map(str, OLDEST_SQLITE))} or later with FTS5. "
            "Install Samepage with a Python that has a newer SQLite."
        )


def _create(db: Connection) -> None:
    """Creates a new database in the current format, and marks it as Alembic would."""
    for statement in (files("migrations") / "schema.sql").read_text().split(";\n")[:-1]:
        db.exec_driver_sql(statement)
    db.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    db.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (FORMAT,))


def _upgrade(db: Connection) -> None:

    alembic = Config(attributes={"connection": db})
    alembic.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    command.upgrade(alembic, "head")


def _prepare(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = {LARGEST_LOG}"
    )
