"""Times every review page on a large store: python -m benchmarks.web"""

import argparse
import random
import sys
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import zstandard
from sqlalchemy import Connection

from constraints.constraint import Comparison, Constraint, Rule
from constraints.findings import Finding, Quote
from constraints.kinds import Kind, State
from discovery.proposal import Proposal
from monitor.app import Monitor
from monitor.config import make_config
from monitor.cycle.constraints.check import watches_for
from monitor.cycle.constraints.registry import new_entry
from monitor.cycle.reports.links import sign_in_link
from monitor.store.constraints import Origin, save_constraint
from monitor.store.database import Store
from monitor.store.findings import Happening, add_event, save_finding
from monitor.store.index import PageIndex, save_indexes
from monitor.store.pages import pages, versions
from monitor.store.proposals import RankedProposal, save_offers
from monitor.store.records import save_changes, save_records
from monitor.store.sites import register_sites, update_site
from monitor.web.app import create_app
from pages.document import Document
from pages.keys import page_keys
from pages.message import say
from pages.page import Page
from pages.places import Place
from segmentation.record import Record

GOAL = 200  # milliseconds
SITES, PAGES, FINDINGS, MOST_PLACES = 20, 100_000, 10_000, 5_000
PROPOSALS, CONSTRAINTS, RECORDS = 5_000, 1_000, 5_000
RUNS = 5
DEADLINE = "The application deadline is 1 May 2027."
WORDS = [f"{a}{b}{c}" for a in ("ka", "lo", "mi", "su") for b in ("ren", "tal", "vos", "pin") for c in "aeiou"]


def site_of(number: int) -> str:
    return f"site{number % SITES}"


def url_of(number: int) -> str:
    return f"https://{site_of(number)}.example.edu/page/{number}"


def keys_of(text: str) -> str:
    return " ".join(page_keys(Page(Document(url_of(0), f'<html lang="en"><meta charset="utf-8"><p>{text}'.encode()))))


def store_pages(monitor: Monitor, db: Connection) -> None:
    """Each has about 11 KB and 250 elements. All state the deadline, and one in a hundred fails."""
    register_sites(db, {site.name: site.url for site in monitor.config.sites})
    chance = random.Random(0)
    menu = "".join(f'<li><a href="/{word}">{word}</a></li>\n' for word in WORDS)
    prose = "".join(f"<p>{' '.join(chance.choices(WORDS, k=12))}.</p>\n" for _ in range(80))
    shared_keys = keys_of(" ".join([*WORDS, DEADLINE]))
    rows, bodies, keys = [], [], []
    for number in range(1, PAGES + 1):
        own = f"Room {number} costs £{number + 100} a term."
        body = f'<html lang="en"><title>Page</title><ul>{menu}</ul><p id="d">{DEADLINE}</p>\n<p>{own}</p>\n{prose}'
        failure = {"failures": 1, "error": say("the server answers {status}", status=500)} if number % 101 == 0 else {}
        state = {"url": url_of(number), "site": site_of(number), "version": number, "checked_version": number}
        rows.append({"id": number, "failures": 0, "error": None} | state | failure)
        bodies.append({"id": number, "page": number, "body": zstandard.compress(body.encode(), 1)})
        keys.append((number, number, PageIndex(f"{shared_keys} {keys_of(own)}")))
    # The last page has changed on each of 500 days.
    for day in range(1, 501):
        edited = body.replace("a term", f"for {day} days").encode()
        bodies.append({"id": PAGES + day, "page": PAGES, "body": zstandard.compress(edited, 1)})
    db.execute(pages.insert().values(fetched_at=monitor.now()), rows)
    db.execute(versions.insert().values(fetched_at=monitor.now(), content_type="text/html"), bodies)
    save_indexes(db, keys)
    for site in monitor.config.sites:
        update_site(db, site.name, started_at=monitor.now(), finished_at=monitor.now())


def quote_of(number: int) -> Quote:
    return Quote(url_of(number), DEADLINE, ((28, 38),), "Page", "#d", instead=("15 May 2027",))


def store_findings(monitor: Monitor, db: Connection) -> None:
    """The first is the most important and has the most places, so every list of findings has to show it."""
    chance = random.Random(1)
    current = Quote(url_of(1), DEADLINE.replace("1 M", "15 M"), ((28, 39),), was=DEADLINE, was_marks=((28, 38),))
    for number in range(FINDINGS):
        stale = chance.sample(range(2, PAGES), 3 if number else MOST_PLACES)
        kind, weight = (chance.choice(list(Kind)), chance.random()) if number else (Kind.VIOLATION, 1)
        words = say("{text}", text=DEADLINE)
        finding = Finding(kind, str(number), words, words, tuple(map(quote_of, stale)), (current,), weight)
        at = monitor.now() - timedelta(chance.uniform(0, 30))
        sites = {url_of(page): site_of(page) for page in (1, *stale)}
        add_event(db, save_finding(db, None, finding, sites, state=State.OPEN, opened_at=at), at, Happening.OPENED)


def store_proposals_and_constraints(monitor: Monitor, db: Connection) -> None:
    chance, offers = random.Random(2), []
    for number in range(PROPOSALS):
        places = chance.sample(range(1, PAGES), 64 if number % 10 == 0 else 3)
        constraint = Constraint(str(number), Rule.EQUAL, tuple(Place(url_of(n), "#d") for n in places), Comparison.DATE)
        words = say("{text}", text=DEADLINE)
        proposal = Proposal(words, (words,), tuple(map(quote_of, places)), constraint)
        offers.append(RankedProposal(str(number), chance.random(), frozenset(map(site_of, places)), proposal))
        if number < CONSTRAINTS:
            save_constraint(db, new_entry(constraint, Origin.ACCEPTED, set()), watches_for(constraint, []))
    save_offers(db, offers, monitor.now())


def store_records(monitor: Monitor, db: Connection) -> None:
    def record(number: int, amount: int) -> Record:
        fields = {name: WORDS[number * step % len(WORDS)] for step, name in enumerate(("Room", "Tutor", "Day"), 1)}
        return Record(f"Course {number}", f"Course {number} £{amount}", url_of(number), f"£{amount}", amount, fields)

    save_records(db, "courses", monitor.now(), [(str(n), n, url_of(1), record(n, n % 300)) for n in range(RECORDS)])
    for day in range(180):
        change = {"0": (record(0, day), record(0, day + 1))}
        save_changes(db, "courses", monitor.now() - timedelta(180 - day), change, news=False)


ADDRESSES = {
    "overview": "/",
    "failed pages": "/failed?site=site1",
    "findings": "/findings",
    "findings, last part": "/findings?page=400",
    "findings of a site and kind": "/findings?site=site3&kind=drift&state=all",
    "a finding": "/findings/2",
    "a finding with 5,000 places": "/findings/1?page=250",
    "its repair": "/findings/1/repair",
    "proposals": "/proposals",
    "proposals of a site, far down": "/proposals?site=site3&page=50",
    "constraints": "/constraints",
    "search, one place": "/search?q=£4,242",
    "search, on every page": "/search?q=May+1st",
    "search, on every page, far down": "/search?q=May+1st&from=5000",
    "search, common words never together": "/search?q=deadline+room+term",
    "a page with 500 versions": f"/page?url={url_of(PAGES)}",
    "catalogs": "/catalogs",
    "records, sorted by a field": "/catalogs/records?catalog=courses&sort=Tutor&page=50",
    "records as CSV": "/catalogs/records.csv?catalog=courses",
    "a record with 180 prices": "/catalogs/records/1",
    "healthz": "/healthz",
}


def open_store(folder: Path) -> Monitor:
    sites = [{"name": site_of(number), "url": f"https://{site_of(number)}.example.edu/"} for number in range(SITES)]
    config = make_config({"web": {}, "site": sites, "catalog": [{"name": "courses", "url": url_of(1)}]}, folder)
    is_new = not config.storage.path.exists()
    monitor = Monitor(config, Store(config.storage.path))
    if is_new:
        with monitor.store.write() as db:
            for fill in (store_pages, store_findings, store_proposals_and_constraints, store_records):
                fill(monitor, db)
    return monitor


def time_pages(monitor: Monitor, clock: Callable[[], float]) -> int:
    """Returns how many miss the goal."""
    client, misses = create_app(monitor).test_client(), 0
    client.get(sign_in_link(monitor))
    print(f"{'page':38}{'first ms':>9}{'median ms':>11}{'KB':>6}")
    for name, address in ADDRESSES.items():
        times = []
        for _ in range(1 + RUNS):
            start = clock()
            response = client.get(address, base_url=f"http://{monitor.config.web.listen}")
            times.append(1000 * (clock() - start))
            if response.status_code != 200:
                sys.exit(f"{address} answered {response.status}")
        slow = max(times[0], median(times[1:])) > GOAL
        misses += slow
        print(f"{name:38}{times[0]:9.0f}{median(times[1:]):11.0f}{len(response.data) / 1000:6.0f}{'  slow' * slow}")
    return misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the store between runs")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, open_store(options.keep or Path(scratch)) as monitor:
        misses = time_pages(monitor, process_time if options.cpu else perf_counter)
    print(f"{len(ADDRESSES) - misses} of {len(ADDRESSES)} answer within {GOAL} ms")


if __name__ == "__main__":
    main()
