"""Kills, full disks and long runs lose nothing."""

import resource
import sqlite3
import subprocess
import sys
from contextlib import closing

from constraints.kinds import State
from tests.support.crashes import crash
from tests.support.installation import email_table, site_table
from tests.support.university import university
from tests.support.years import live_day


def test_every_edit_is_found_and_mailed_once_whenever_the_daemon_is_killed(tmp_path):
    faults, _ = crash(tmp_path, tmp_path / "log", kills=20, seed=1, longest_life=0.6)
    assert faults == []


def test_a_cycle_that_cannot_write_fails_loudly_and_the_next_finds_the_edit(install, serve, mailbox):
    site = serve(university())
    samepage = install(email_table(mailbox) + site_table(site))
    samepage.run("check")
    samepage.monitor.store.close()
    mailbox.take()
    site.edit("/admissions", "1 May", "15 May")
    full = subprocess.run(
        [sys.executable, "-m", "monitor", "check", "--config", samepage.path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 2
    assert full.stderr.startswith("The database")
    assert len(samepage.json("check")["findings"]) == 1
    assert len(mailbox.take()) == 1
    with closing(sqlite3.connect(samepage.monitor.store.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_retention_levels_every_table_off(install, serve):
    site = serve()
    samepage = install('[storage]\nkeep = "2d"\n' + site_table(site))

    def rows_after(days):
        for day in days:
            live_day(samepage, site, day, every_hours=24)
        with closing(sqlite3.connect(samepage.monitor.store.path)) as db:
            tables = db.execute(
                "SELECT name FROM pragma_table_list WHERE type = 'table' AND schema = 'main'"
            ).fetchall()
            return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}

    early, late = rows_after(range(12)), rows_after(range(12, 26))
    assert {table: (early[table], rows) for table, rows in late.items() if rows > early[table] * 1.2 + 2} == {}


def test_retention_keeps_what_an_open_finding_needs(install, serve):
    site = serve(university())
    samepage = install('[storage]\nkeep = "1d"\n' + site_table(site))
    samepage.check()
    site.edit("/admissions", "1 May", "15 May")
    (opened,) = samepage.check()
    for _ in range(3):
        samepage.wait("30d")
        assert [stored.finding for stored in samepage.check()] == [opened.finding]
    site.pages.update(university("15 May 2027"))
    samepage.check()
    assert [stored.id for stored in samepage.findings(states=[State.RESOLVED])] == [opened.id]
