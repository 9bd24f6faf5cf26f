"""The real daemon, in a process of its own."""

import json
import logging
import os
import platform
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from queue import SimpleQueue
from unittest.mock import patch

import pytest

from monitor.app import Monitor
from monitor.daemon import Daemon, release_memory
from tests.support.daemon import PATIENCE, DaemonProcess
from tests.support.installation import email_table, site_table
from tests.support.university import university


@pytest.fixture
def start(cleanup):
    def run(installation, **options):
        daemon = DaemonProcess(installation.path, **options)
        cleanup.callback(daemon.kill)
        return daemon

    return run


def test_it_mails_an_edit_after_the_grace_reloads_and_stops(start, install, serve, mailbox):
    site = serve(university())
    config = email_table(mailbox, 'grace = "1s"') + site_table(site, extra='schedule = "1s"')
    samepage = install(config)
    daemon = start(samepage)
    daemon.logs("mail: 1 sent")
    mailbox.take()

    samepage.path.write_text(config + "shedule = 1")
    daemon.process.send_signal(signal.SIGHUP)
    assert "shedule" in daemon.logs("the old config stays")

    site.edit("/admissions", "1 May", "15 May")
    assert "mailed=0" in daemon.logs("findings=1")
    assert "15 May" in mailbox.wait()["Subject"]

    samepage.path.write_text('log_format = "json"\n' + config + site_table(serve(), "second"))
    daemon.process.send_signal(signal.SIGHUP)
    assert json.loads(daemon.logs('"site": "second"'))["total"] == 1

    daemon.process.terminate()
    assert daemon.process.wait(PATIENCE) == 0
    daemon.kill()
    assert json.loads(daemon.log[-1])["message"] == "stopped"


def test_due_times_outlast_a_restart_and_a_second_daemon_is_refused(start, install, serve):
    old, new = serve(university()), serve()
    samepage = install(site_table(old, "old"))
    assert samepage.run("check").exit_code == 0
    old.requests.clear()
    samepage.configure(site_table(old, "old") + site_table(new, "new"))
    start(samepage).logs("new: pages=1")
    assert old.requests == []

    second = start(samepage)
    second.logs("Another daemon is already running")
    assert second.process.wait(PATIENCE) == 2
    assert samepage.json("check")["pages"]["total"] == 5
    assert samepage.json("status")["daemon"] is True


def test_a_silent_site_holds_up_neither_another_nor_the_stop(start, install, serve, cleanup):
    released = threading.Event()
    cleanup.callback(released.set)
    silent, well = serve({"/": lambda request: released.wait()}), serve(university())
    beats = serve({"/beat": "ok"})
    sites = site_table(silent, "silent", 'timeout = "1h"') + site_table(well, "well", 'schedule = "1s"')
    systemd = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind("")
    address = "@" + systemd.getsockname()[1:].decode()
    daemon = start(install(f'heartbeat_url = "{beats.at("beat")}"\n{sites}'), env={"NOTIFY_SOCKET": address})
    daemon.logs("well: pages=4")
    daemon.logs("well: pages=4")
    assert beats.requests[0][0] == "/beat"
    assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
    daemon.process.terminate()
    assert daemon.process.wait(PATIENCE) == 0


def test_crawling_goes_on_after_the_clock_is_set_back(install, serve, cleanup, caplog):
    caplog.set_level(logging.INFO, "monitor")
    cycles, offset = threading.Semaphore(0), [timedelta()]

    class Wakeups(SimpleQueue):
        def put(self, item):
            """A job's thread calls this last, so the clock is set back once the site's first cycle is over."""
            if any(line.thread == threading.get_ident() and hasattr(line, "site") for line in caplog.records):
                offset[0] = timedelta(days=-1)
            super().put(item)

    beats = serve({"/beat": lambda request: (request.reply(200), cycles.release())})
    samepage = install(f'heartbeat_url = "{beats.at("beat")}"\n' + site_table(serve()))
    monitor = cleanup.enter_context(Monitor.open(samepage.path))
    monitor.now, monitor.wakeups = lambda: datetime.now(UTC) + offset[0], Wakeups()
    cleanup.enter_context(patch("apscheduler.schedulers.base.datetime", now=lambda _: monitor.now()))
    cleanup.enter_context(ThreadPoolExecutor()).submit(Daemon(monitor, samepage.path).run)
    cleanup.callback(monitor.wakeups.put, signal.SIGTERM)
    assert all(cycles.acquire(timeout=PATIENCE) for _ in range(2))
    assert "the clock was set back" in caplog.text


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    text = (Path(__file__).parents[3] / "deploy" / "samepage.service").read_text()
    unit = tmp_path / "samepage.service"
    unit.write_text(text.replace("/opt/samepage/bin", str(Path(sys.executable).parent)))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (done.returncode, [line for line in done.stderr.splitlines() if "samepage" in line]) == (0, [])


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps freed memory for each thread")
def test_the_memory_of_a_finished_job_goes_back_to_the_system():
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    def job():
        blocks = [bytearray(b"x" * 2000) for _ in range(25_000)]
        blocks.append(blocks)
        return blocks[:-1:1000]  # what outlasts a job lies among what does not

    with ThreadPoolExecutor(1) as thread:
        kept = thread.submit(job).result()
    before = resident()
    release_memory()
    assert len(kept) == 25
    assert before - resident() > 40_000_000
