"""The daemon's jobs, and when each is due. What is due is read from the database, so it outlasts a restart."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from time import monotonic
from typing import NamedTuple

from constraints.kinds import ALARMS
from monitor.app import Monitor
from monitor.config import Config, Site
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.direct import ping
from monitor.cycle.quick import LastmodTrust, LookResult, check_published, look_due_at, quick_look
from monitor.cycle.reports import queue as agenda
from monitor.cycle.reports.deliver import Delivery
from monitor.cycle.run import explore, report, watch
from monitor.operations.status import due_at
from monitor.store.findings import count_findings, matching, snoozes
from monitor.store.sitemaps import published_counts
from monitor.store.sites import site_state

log = logging.getLogger(__name__)

_TRUST = {
    LastmodTrust(is_telling=True, is_complete=True): "quick looks go by the dates in its sitemaps",
    LastmodTrust(is_telling=True, is_complete=False): "sitemaps do not date all its edits, so quick looks guess",
    LastmodTrust(
        is_telling=False, is_complete=False
    ): "the dates in its sitemaps move with no edit, so quick looks guess",
}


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

    def _look(self, take: Callable[[Monitor, Site, timedelta], LookResult], what: str, site: Site) -> None:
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
        settle(self._monitor)
        _log_mail(report(self._monitor, self._grace, retry=starting), with_errors=True)
        self._unexplored |= starting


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
