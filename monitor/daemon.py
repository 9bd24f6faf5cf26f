"""Runs Samepage as a daemon, which does each job as it falls due, reloads on SIGHUP and stops on SIGTERM.

What is due is read from the database, so it outlasts a restart.
"""

import ctypes
import gc
import json
import logging
import os
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from queue import Empty
from threading import Lock
from time import monotonic
from typing import NamedTuple

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from filelock import Timeout

from constraints.kinds import ALARMS
from monitor.app import Monitor, Progress
from monitor.config import Config, Site, load_config
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.direct import ping
from monitor.cycle.indexing import index_pages
from monitor.cycle.quick import LastmodTrust, QuickLookResult, check_published, look_due_at, quick_look
from monitor.cycle.reports import queue as agenda
from monitor.cycle.reports.deliver import Delivery
from monitor.cycle.run import explore, report, watch
from monitor.operations.status import due_at
from monitor.store.findings import count_findings, matching, snoozes
from monitor.store.sitemaps import published_counts
from monitor.store.sites import site_state
from monitor.system.errors import SamepageError
from monitor.web.app import serve

_RECORD_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}


log = logging.getLogger(__name__)

_TRUST = {
    LastmodTrust(is_telling=True, is_complete=True): "quick looks go by the dates in its sitemaps",
    LastmodTrust(is_telling=True, is_complete=False): "sitemaps do not date all its edits, so quick looks guess",
    LastmodTrust(
        is_telling=False, is_complete=False
    ): "the dates in its sitemaps move with no edit, so quick looks guess",
}


PLAN_SECONDS = 30.0  # within this time the daemon notices that the machine slept, or that a command changed what is due
STOP_SECONDS = 3.0  # the wait for jobs to end at a stop; a slower one is abandoned, which loses nothing
RETRY_SECONDS = 30.0  # before a job that failed runs again
PAUSE_SECONDS = 0.2  # between two runs of one job
CLOCK_SLACK = timedelta(seconds=5)  # a clock that is set back by less is only being kept right
MOST_JOBS = 1000  # so that no site waits for another's job; a thread starts only when it is needed


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _RECORD_FIELDS},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class _TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # A page's text or a server's reply must not start a line of its own, or drive a terminal.
        return "".join(char if char.isprintable() else " " for char in super().formatMessage(record))


def start_log(log_format: str) -> None:
    """Sends the log to standard error, as lines of text or of JSON."""
    handler = logging.StreamHandler()
    as_text = _TextLines("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
    handler.setFormatter(_JsonLines() if log_format == "json" else as_text)
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("monitor").setLevel(logging.INFO)


def tell_systemd(message: str) -> None:
    """Sends a notification such as READY=1 to systemd, if that started this process and asked for them."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            try:
                channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)
            except OSError as error:
                logging.getLogger(__name__).warning("systemd could not be notified: %s", error)


def watchdog_seconds() -> float | None:
    """Returns how often to tell systemd that the daemon is alive, or None if it has no watchdog."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return int(microseconds) / 2e6 if microseconds.isdecimal() else None


def release_memory() -> None:
    """Gives the memory of a finished job back to the system.

    Parsed pages refer to themselves, so only the collector frees them. glibc would then keep what each thread has
    freed for that thread, and jobs run in many.
    """
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Job(NamedTuple):
    """One piece of the daemon's work, and when it is next due."""

    due: datetime
    run: Callable[[], None]


class Timetable:
    """Lists the daemon's jobs: a cycle and a quick look for each site, published pages, mail, and discovery."""

    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._just_started = True  # a kill may have left versions unchecked and mail undelivered
        self._unexplored = False
        self._trust: dict[str, LastmodTrust] = {}  # as it was last logged, by site

    def jobs(self) -> dict[str, Job]:
        """Gives the jobs by name. A job that is not listed has nothing to do."""
        monitor, config, now = self._monitor, self._monitor.config, self._monitor.now()
        with monitor.store.read() as db:
            states = [(site, site_state(db, site.name)) for site in config.sites]
            times = [*snoozes(db).values(), agenda.next_due(monitor, db, self._grace)]
            published = published_counts(db)
        jobs = {
            f"site {site.name}": Job(due_at(config, site, state, now), partial(self._watch, site))
            for site, state in states
        }
        for site, state in states:
            if look_due := look_due_at(site, state, now):
                jobs[f"look {site.name}"] = Job(look_due, partial(self._look, quick_look, "quick look", site))
            if site.name in published and state.first_read_at:
                jobs[f"hook {site.name}"] = Job(now, partial(self._look, check_published, "published", site))
        if self._just_started or "mail" in monitor.failing:  # only a good run clears a failure
            times.append(now)
        if due := min(filter(None, times), default=None):
            jobs["mail"] = Job(due, self._mail)
        if self._unexplored:
            jobs["discovery"] = Job(now, self._explore)
        return jobs

    def start_over(self) -> None:
        """Makes checking and mail due, since a reload may have brought new constraints or another mail server."""
        self._just_started = True

    @property
    def _grace(self) -> timedelta:
        email = self._monitor.config.email
        return email.grace if email else timedelta()

    def _watch(self, site: Site) -> None:
        monitor, started = self._monitor, monotonic()
        cycle = watch(monitor, [site], self._grace)
        if monitor.stopping.is_set():
            return
        self._unexplored = True
        with monitor.store.read() as db:
            alarms = count_findings(db, *matching(ALARMS, site=site.name))
        facts = {"site": site.name, **cycle.pages, "findings": alarms, "mailed": cycle.delivery.sent}
        facts["seconds"] = round(monotonic() - started, 1)
        line = (
            "{site}: pages={total} changed={changed} failed={failed} findings={findings} mailed={mailed} in {seconds} s"
        )
        level = logging.WARNING if cycle.problems else logging.INFO
        log.log(level, "%s", ". ".join([line.format_map(facts), *cycle.problems]), extra=facts)
        is_good = not cycle.problems and monitor.failing <= {f"site {site.name}"}
        if is_good:
            _send_heartbeat(monitor.config)

    def _look(self, take: Callable[[Monitor, Site, timedelta], QuickLookResult], what: str, site: Site) -> None:
        look = take(self._monitor, site, self._grace)
        changed, failed = len(look.fetched.changed), len(look.fetched.failed)
        self._unexplored |= bool(changed)
        if look.trust and look.trust != self._trust.get(site.name):
            self._trust[site.name] = look.trust
            log.info("%s: %s", site.name, _TRUST[look.trust])
        facts = {"site": site.name, "asked": look.asked, "changed": changed, "failed": failed}
        facts["mailed"] = look.delivery.sent
        line = "{site}: {what}: asked={asked} changed={changed} failed={failed} mailed={mailed}"
        is_news = changed or look.delivery.sent or take is check_published
        log.log(logging.INFO if is_news else logging.DEBUG, "%s", line.format(what=what, **facts), extra=facts)

    def _explore(self) -> None:
        self._unexplored = False
        _log_mail(explore(self._monitor, self._grace))

    def _mail(self) -> None:
        starting, self._just_started = self._just_started, False
        if starting:  # after an upgrade, that is every stored page
            index_pages(self._monitor, _progress_log())
        settle(self._monitor)
        _log_mail(report(self._monitor, self._grace, retry=starting), with_errors=True)
        self._unexplored |= starting


def _progress_log() -> Progress:
    """Makes a function that logs each tenth of a step, as it is reached."""
    tenths: set[int] = set()

    def show(step: str, done: int, total: int) -> None:
        if (tenth := 10 * done // total) not in tenths:
            tenths.add(tenth)
            log.info("%s: %d of %d", step.lower(), done, total)

    return show


def _send_heartbeat(config: Config) -> None:
    """Requests the heartbeat address, if there is one, trusting every authority that the config names."""
    ca_files = [table.ca_file for table in (config.defaults, config.email, *config.sites) if table]
    if config.heartbeat_url and (error := ping(config.heartbeat_url, ca_files)):
        log.warning("the heartbeat was not heard: %s", error)


def _log_mail(delivery: Delivery, with_errors: bool = False) -> None:
    if delivery.sent:
        log.info("mail: %d sent", delivery.sent)
    if delivery.error and with_errors:
        log.warning("mail: %d waiting. %s", delivery.waiting, delivery.error)


class Daemon:
    """The daemon's main loop. It plans the jobs anew after each job and signal, and every half minute."""

    def __init__(self, monitor: Monitor, config_path: Path) -> None:
        self._monitor = monitor
        self._config_path = config_path
        self._timetable = Timetable(monitor)
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(MOST_JOBS)},
            job_defaults={"misfire_grace_time": None},
        )
        self._running: set[str] = set()
        self._claim = Lock()
        self._not_before: dict[str, float] = {}  # by `monotonic`, which setting the clock does not move
        self._planned_at: datetime = monitor.now()
        self._web = ExitStack()

    def run(self) -> None:
        """Runs until SIGTERM or SIGINT, which the caller's handlers put in `monitor.wakeups`."""
        monitor = self._monitor
        try:
            only_one = monitor.store.lock("daemon").acquire(timeout=1)  # `status` may be looking at the lock
        except Timeout:
            raise SamepageError(f"Another daemon is already running on {monitor.store.path}.") from None
        with only_one, self._web:
            self._serve()
            self._scheduler.start()
            log.info("watching %s", ", ".join(site.name for site in monitor.config.sites))
            tell_systemd("READY=1")
            wakeup = 0
            while wakeup not in (signal.SIGTERM, signal.SIGINT):
                if wakeup == signal.SIGHUP:
                    self._reload()
                self._plan()
                tell_systemd("WATCHDOG=1")
                wakeup = self._wait(min(PLAN_SECONDS, watchdog_seconds() or PLAN_SECONDS))
            self._stop()

    def _wait(self, seconds: float) -> int:
        with suppress(Empty):
            return self._monitor.wakeups.get(timeout=seconds)
        return 0

    def _plan(self) -> None:
        now = self._monitor.now()
        if now < self._planned_at - CLOCK_SLACK:
            log.warning("the clock was set back by at least %d s", (self._planned_at - now).total_seconds())
        self._planned_at = now
        try:
            jobs = self._timetable.jobs()
        except SamepageError as error:
            log.error("%s", error)
            return
        self._scheduler.remove_all_jobs()
        for name in jobs.keys() - self._running:
            pause = timedelta(seconds=self._not_before.get(name, 0) - monotonic())
            due = max(jobs[name].due, now + pause)
            self._scheduler.add_job(self._run, "date", (name,), run_date=due)

    def _run(self, name: str) -> None:
        monitor = self._monitor
        with self._claim:
            if name in self._running:
                return
            self._running.add(name)
        pause = RETRY_SECONDS
        try:
            # `samepage check` may have done the job since it was planned.
            if (job := self._timetable.jobs().get(name)) and job.due <= monitor.now():
                job.run()
                monitor.failing.discard(name)
            pause = PAUSE_SECONDS
        except Exception as error:
            monitor.failing.add(name)
            log.error("%s failed: %s", name, error, exc_info=not isinstance(error, SamepageError))
        finally:
            self._not_before[name] = monotonic() + pause
            self._running.discard(name)
            monitor.wakeups.put(0)
            release_memory()

    def _reload(self) -> None:
        monitor, old = self._monitor, self._monitor.config
        try:
            new = load_config(self._config_path)
            if new.storage.path != old.storage.path:
                raise SamepageError("A new [storage] path takes a restart.")
            monitor.config = new
            if (new.web and new.web.listen) != (old.web and old.web.listen):
                self._serve()
        except SamepageError as error:
            if monitor.config is not old:
                monitor.config = old
                self._serve()
            log.error("the old config stays. %s", error)
            return
        start_log(new.log_format)
        monitor.failing.clear()
        self._not_before.clear()
        self._timetable.start_over()
        log.info("reloaded %s", self._config_path)

    def _serve(self) -> None:
        self._web.close()
        if web := self._monitor.config.web:
            self._web.enter_context(serve(self._monitor, web.listen))
            log.info("review pages on %s; sign in with: samepage login", web.listen)

    def _stop(self) -> None:
        tell_systemd("STOPPING=1")
        self._monitor.stopping.set()
        self._scheduler.shutdown(wait=False)
        self._monitor.workers.close()
        deadline = monotonic() + STOP_SECONDS
        while self._running and (left := deadline - monotonic()) > 0:
            self._wait(left)
        log.info("stopped")
