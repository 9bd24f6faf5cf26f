"""Scores the whole product on labelled sheets: it crawls each site on loopback, and counts the mismatches' places."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.parse import quote, unquote

from benchmarks.sources.sheets import LabelledSheet, in_rounds
from constraints.kinds import Kind
from monitor.app import Monitor
from monitor.config import make_config
from monitor.cycle.reports.quotes import remarks
from monitor.cycle.run import watch
from monitor.store.database import Store
from monitor.store.findings import load_findings, matching


class Pages(BaseHTTPRequestHandler):
    """Serves its server's `pages`, and at the root a list of them all."""

    def do_GET(self):
        pages = self.server.pages
        listing = "".join(f'<a href="/{quote(path)}">page</a>' for path in pages).encode()
        body = listing if self.path == "/" else pages.get(unquote(self.path[1:]))
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


@contextmanager
def installed(sheet: LabelledSheet) -> Iterator:
    """Yields a function that runs a cycle over some pages and a sheet, and returns the stale and possible places."""
    with TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        source = {"name": "sheet", "path": "sheet.csv"} | ({"language": sheet.language} if sheet.language else {})
        tables = {"site": [{"url": url, "requests_per_second": float("inf")}], "source": [source]}
        config = make_config(tables, Path(scratch), "The benchmark")

        def cycle(pages, body=sheet.body):
            server.pages = sheet.pages | pages
            Path(scratch, "sheet.csv").write_bytes(body)
            watch(monitor, config.sites, timedelta())
            with monitor.store.read() as db:
                stored = load_findings(db, *matching([Kind.MISMATCH, Kind.SUSPECT]))
            findings = [each.finding for each in stored if each.finding.key.startswith("source:")]
            return [_places(findings, state, url) for state in ("stale", "possible")]

        with Monitor(config, Store(config.storage.path)) as monitor:
            yield cycle
        server.shutdown()


def _places(findings, state, url):
    """Gives each marked value's page, text and cell. Links and metadata have no labels, and are left out."""
    return {
        (unquote(place.url.removeprefix(url)) or "index.html", text, finding.current[0].title.split()[1])
        for finding in findings
        for place in getattr(finding, state)
        for text in place.marked
        if not (place.target or remarks(place))
    }


def _count(wanted, stale, possible, excused):
    """Counts the wanted places that were reported under their own cell, and the other reports."""
    is_listed = [any(place[:2] == found[:2] for found in stale | possible) for place in wanted]
    false = {place for place in stale.difference(wanted) if place not in excused}
    return Counter(
        wrong=len(wanted), stale=sum(each in stale for each in wanted), listed=sum(is_listed), false=len(false)
    )


def score_sheet(sheet: LabelledSheet) -> dict[str, Counter]:
    """Counts the places that are found in each kind of trial. What the site as it stands gets wrong counts once."""
    counts = defaultdict(Counter)
    with installed(sheet) as cycle:
        standing = cycle({})[0]
        counts["first crawl"]["false"] = sum([page, text] not in sheet.faults for page, text, _ in standing)
        for places in in_rounds(sheet.places):
            wanted = [(place.page, place.wrong, place.cell) for place in places]
            counts["edited"] += _count(wanted, *cycle(sheet.planted(places)), standing)
            cycle({})
        for cells in in_rounds(list(sheet.changes)):
            places = [place for place in sheet.places if place.cell in cells]
            copies = {(page, place.right, place.cell) for place in places for page in place.copies}
            wanted = [(place.page, place.right, place.cell) for place in places]
            counts["cell changed"] += _count(wanted, *cycle({}, sheet.changed(cells)), standing | copies)
            cycle({})
    for places in (*in_rounds(sheet.places), sheet.places):
        with installed(sheet) as cycle:
            wanted = [(place.page, place.wrong, place.cell) for place in places]
            kind = "all wrong" if places is sheet.places else "first crawl"
            counts[kind] += _count(wanted, *cycle(sheet.planted(places)), standing)
    return counts


def score_sheets(sheets: list[LabelledSheet]) -> None:
    totals = defaultdict(Counter)
    for sheet in sheets:
        for kind, count in score_sheet(sheet).items():
            _print(sheet.name, kind, count)
            totals[kind] += count
    for kind, count in totals.items():
        _print("all", kind, count)


def _print(name, kind, count):
    found = f"stale {count['stale']} and {count['false']} false, listed {count['listed']}"
    print(f"{name}, {kind}: of {count['wrong']} wrong values, {found}", flush=True)
