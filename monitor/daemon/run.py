"""Runs the timetable's jobs as they fall due, reloads the config on SIGHUP and stops on SIGTERM."""

import logging
import signal
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from queue import Empty
from threading import Lock
from time import monotonic

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from filelock import Timeout

from monitor.app import Monitor
from monitor.config import load_config
from monitor.daemon.jobs import Timetable
from monitor.daemon.service import start_log, tell_systemd, watchdog_seconds
from monitor.system.errors import SamepageError
from monitor.web.app import serve

log = logging.getLogger(__name__)

PLAN_SECONDS = 30.0  # within this time the daemon notices that the machine slept, or that a command changed what is due
STOP_SECONDS = 3.0  # the wait for jobs to end at a stop; a slower one is abandoned, which loses nothing
RETRY_SECONDS = 30.0  # before a job that failed runs again
PAUSE_SECONDS = 0.2  # between two runs of one job
CLOCK_SLACK = timedelta(seconds=5)  # a clock that is set back by less is only being kept right
MOST_JOBS = 1000  # so that no site waits for another's job; a thread starts only when it is needed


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
