"""How long an edit waits for its finding, and what the quick looks cost in requests.

python -m benchmarks.latency lastmod [PAGES]          a site with a dated sitemap, on a fake clock
python -m benchmarks.latency histories FOLDER...      no sitemap, at the real times of these edit histories
python -m benchmarks.latency hook                     the publish hook of a real daemon, on the real clock
"""

import os
import random
import subprocess
import sys
import time
from collections import defaultdict, deque
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from threading import Lock

import requests

from benchmarks.campus import WORDS
from monitor.app import page_workers
from monitor.cycle.quick import look_due_at, quick_look
from monitor.cycle.run import NO_GRACE, watch
from monitor.demo import free_port
from monitor.store.sites import site_state
from tests.support.daemon import DaemonProcess
from tests.support.installation import Installation, site_table
from tests.support.looks import dated_sitemap
from tests.support.site import Website, html
from tests.support.university import university

SCHEDULE = timedelta(hours=6)
PACE = timedelta(seconds=0.5)  # of fake time for each request, as at the default rate
EDITS = 30  # in each six hours of the large site
LOOKED_PERIODS = 5  # of a history's six-hour periods with an edit, evenly spread, that are replayed with their looks
SMALL_SITE = 20  # pages, below which the size of a site limits its guesses
HOOK_RUNS = 3
NO_DISCOVERY = "[discovery]\nenabled = false\n"


class TimedPages(dict):
    """A website's pages, in which each request takes fake time, and edits happen when their time comes."""

    def __init__(self, samepage):
        self.samepage, self.pace, self.requests = samepage, timedelta(), 0
        self.edits = deque()  # of a time and a function
        self.asked = defaultdict(list)  # the times, by path
        self._lock = Lock()

    def catch_up(self):
        while self.edits and self.edits[0][0] <= self.samepage.time:
            self.edits.popleft()[1]()

    def get(self, path):
        with self._lock:
            self.requests += 1
            self.samepage.time += self.pace
            self.catch_up()
            self.asked[path].append(self.samepage.time)
            return super().get(path) or (lambda request: request.reply(404))


class Stage:
    """One site, and an installation that does on a fake clock what the daemon's timetable would."""

    def __init__(self, cleanup, workers):
        self.website = cleanup.enter_context(closing(Website()))
        folder = Path(cleanup.enter_context(TemporaryDirectory()))
        self.samepage = Installation(folder, NO_DISCOVERY + site_table(self.website))
        self.monitor, self.site = self.samepage.monitor, self.samepage.monitor.config.sites[0]
        self.monitor.workers = workers
        cleanup.callback(self.monitor.store.close)
        self.pages = self.website.pages = TimedPages(self.samepage)

    def crawl(self, at, with_looks=False):
        """Crawls, with the looks that fall due meanwhile. Returns the number of requests."""

        def meanwhile(step, done, _):
            if with_looks and step == self.site.name and done % 20 == 0:
                self.look_until(self.samepage.time)

        self.samepage.time, before = at, self.pages.requests
        watch(self.monitor, [self.site], NO_GRACE, meanwhile)
        self.website.requests.clear()
        return self.pages.requests - before

    def look_until(self, end):
        while True:
            with self.monitor.store.read() as db:
                due = look_due_at(self.site, site_state(db, self.site.name), self.samepage.time)
            if due >= end:
                return
            self.samepage.time = max(due, self.samepage.time)
            quick_look(self.monitor, self.site, NO_GRACE)


def prose(seed):
    return f"<p>{' '.join(random.Random(seed).choices(WORDS, k=30))}.</p>"


def minutes(waits):
    each = [wait.total_seconds() / 60 for wait in waits]
    return f"median {median(each):.1f} min, mean {mean(each):.1f}, longest {max(each):.0f} ({len(each)} edits)"


def with_lastmod(count="10000"):
    """Six hours with no looks, and then six with them, which begin with a crawl. Each edit leaves one page stale."""
    with ExitStack() as cleanup:
        stage = Stage(cleanup, cleanup.enter_context(page_workers()))
        pages, start, chance = stage.pages, stage.samepage.time, random.Random(0)
        paths = [f"/page-{number}" for number in range(int(count))]
        pages |= {path: html(prose(path), path) for path in paths} | {"/": html(prose("/"))}
        dates, edited = dict.fromkeys(map(stage.website.at, pages), start.isoformat()), {}
        sitemap = [dated_sitemap(dates)]
        pages["/sitemap.xml"] = lambda request: request.send_page(sitemap[0])
        chosen = chance.sample(paths, 4 * EDITS)
        for number, (path, twin) in enumerate(zip(chosen[::2], chosen[1::2], strict=True)):
            name, fee = " ".join(chance.choices(WORDS, k=2)), 1000 + 10 * number
            for each, title in ((path, "Fees"), (twin, "Questions")):
                pages[each] = html(f"<p>The fee for the {name} course is £{fee:,}.</p>{prose(each)}", title)
            at = edited[stage.website.at(twin)] = start + SCHEDULE * (number + chance.random()) / EDITS

            def edit(path=path, fee=fee, at=at):
                stage.website.edit(path, f"£{fee:,}", f"£{fee + 5:,}")
                dates[stage.website.at(path)] = at.isoformat()
                sitemap[0] = dated_sitemap(dates)

            pages.edits.append((at, edit))
        plain = stage.crawl(start)
        pages.pace, pages.requests = PACE, 0
        stage.crawl(start + SCHEDULE, with_looks=True)
        stage.look_until(start + 2 * SCHEDULE + stage.site.look_interval)
        opened = {url: each.opened_at for each in stage.samepage.findings() for url in each.finding.stale_urls}
        print(f"{len(paths):,} pages with lastmod; {len(opened.keys() & edited.keys())} of {len(edited)} edits found")
        for name, urls in (("no looks", list(edited)[:EDITS]), ("quick looks", list(edited)[EDITS:])):
            print(f"  {name:12}{minutes(opened[url] - edited[url] for url in urls if url in opened)}")
        print(f"  requests    {pages.requests:,} in six hours, against {plain:,} of a crawl alone")


def read_steps(folder):
    """Gives each commit's time, and the status letter of each path that it touched."""
    with TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "--quiet", "--bare", Path(folder, "history.bundle"), clone], check=True)
        log = ["git", "-C", clone, "log", "--reverse", "--name-status", "--no-renames", "--format=%x01%ct"]
        entries = [entry.split("\n") for entry in subprocess.check_output(log, text=True).split("\x01")[1:]]
    steps, latest = [], 0
    for seconds, *lines in entries:
        latest = max(latest, int(seconds))
        steps.append((datetime.fromtimestamp(latest, UTC), {line[2:]: line[0] for line in lines if line}))
    return steps


def replay(stage, steps, waits, totals):
    """Replays which pages changed when, with made-up text. Periods with no edit are left out, as a crawl ends each."""
    pages, start, paths, periods = stage.pages, steps[0][0], {"index.html": "/"}, defaultdict(list)
    listed = set()

    def path_of(file):
        return paths.setdefault(file, f"/page-{len(paths)}")

    def apply(at, files):
        for file, status in files.items():
            (listed.discard if status == "D" else listed.add)(path := path_of(file))
            pages[path] = (
                None if status == "D" else html(prose(path) + f"<p>{random.Random(str(at)).choice(WORDS)}</p>")
            )
        # The links are hidden in a page of their own, so that a new page is no edit of the home page.
        pages["/contents"] = html("<p>Contents</p>" + "".join(f'<a href="{path}"></a>' for path in sorted(listed)))
        home = dict.get(pages, "/") or html(prose("/"))
        pages["/"] = home if "/contents" in home else home.replace("<body>", '<body><a href="/contents"></a>')

    apply(*steps[0])
    stage.crawl(start)
    for at, files in steps[1:]:
        periods[(at - start) // SCHEDULE].append((at, files))
    looked = set(list(periods)[:: max(len(periods) // LOOKED_PERIODS, 1)])
    for number, own in periods.items():
        began, end = start + number * SCHEDULE, start + (number + 1) * SCHEDULE
        if number in looked:
            plain, known = stage.crawl(began), set(listed)
            pages.requests = plain
        pages.edits += [(at, lambda at=at, files=files: apply(at, files)) for at, files in own]
        if number in looked:
            stage.look_until(end)
            totals.append((pages.requests, plain))
            for at, files in own:
                edited = {path_of(file) for file, status in files.items() if status == "M"} & known
                seen = [next((asked for asked in pages.asked[path] if asked >= at), end) - at for path in edited]
                if seen:
                    waits["no looks"].append(end - at)
                    waits["first page"].append(min(seen))
                    waits["last page"].append(max(seen))
                    if len(known) < SMALL_SITE:
                        waits["small, no looks"].append(end - at)
                        waits["small, first page"].append(min(seen))
        stage.crawl(end)


def with_histories(*folders):
    """An edit's wait ends with the request for its page, since the same look checks it."""
    waits, totals = defaultdict(list), []
    with page_workers() as workers:
        for folder in folders:
            with ExitStack() as cleanup:
                replay(Stage(cleanup, workers), read_steps(folder), waits, totals)
    print(f"{len(folders)} sites with no sitemap; {len(totals)} periods of six hours")
    for name, each in waits.items():
        print(f"  {name:20}{minutes(each)}")
    pooled, ratios = sum(n for n, _ in totals) / sum(n for _, n in totals), [n / plain for n, plain in totals]
    print(f"  {'requests':20}{pooled:.2f} times a crawl's in all, median {median(ratios):.2f}, most {max(ratios):.2f}")


def with_hook():
    """Each run has a new daemon with no worker process yet, as after a quiet while, at the default rate."""
    os.environ["SAMEPAGE_API_TOKEN"] = token = os.urandom(16).hex()
    for _ in range(HOOK_RUNS):
        with ExitStack() as cleanup:
            website = cleanup.enter_context(closing(Website(university())))
            listen = f"127.0.0.1:{free_port()}"
            config = f'[web]\nlisten = "{listen}"\napi_token_env = "SAMEPAGE_API_TOKEN"\n{site_table(website)}'
            samepage = Installation(Path(cleanup.enter_context(TemporaryDirectory())), config)
            with samepage.monitor:
                samepage.time = datetime.now(UTC) - timedelta(minutes=2)
                samepage.check()
            samepage.path.write_text(config.replace("requests_per_second = inf", ""))
            daemon = DaemonProcess(samepage.path)
            cleanup.callback(daemon.kill)
            daemon.logs("watching")
            api = cleanup.enter_context(requests.Session())
            api.trust_env, api.headers["Authorization"] = False, f"Bearer {token}"
            website.edit("/admissions", "1 May", "15 May")
            began, base = time.perf_counter(), f"http://{listen}/api/v1"
            api.post(f"{base}/published", json={"urls": [website.at("admissions")]}).raise_for_status()
            while not (answer := api.get(f"{base}/findings?kind=drift")).json()["total"]:
                time.sleep(0.1)
            seconds, listing = time.perf_counter() - began, answer.elapsed.total_seconds() * 1000
            print(f"publish hook to finding: {seconds:.1f} s; listing it: {listing:.0f} ms")


if __name__ == "__main__":
    parts = {"lastmod": with_lastmod, "histories": with_histories, "hook": with_hook}
    for part in sys.argv[1:2] or ("lastmod", "hook"):
        parts[part](*sys.argv[2:])
