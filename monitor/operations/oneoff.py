"""Scans sites and compares two builds of a site. Neither needs a config, and neither keeps anything."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from constraints.findings import Quote
from constraints.kinds import Kind, PlaceState
from monitor.app import Monitor, Progress
from monitor.config import make_config
from monitor.config.fields import is_local, web_address
from monitor.cycle.audit.run import audit_edits, skip_audit
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.folder import store_folder
from monitor.cycle.crawl.sites import Crawl, crawl_sites
from monitor.cycle.reports.deliver import Delivery
from monitor.cycle.reports.links import Editors
from monitor.cycle.reports.recipients import Recipient
from monitor.cycle.reports.render import ReportLinks, render_part
from monitor.cycle.reports.report import BEST_SHOWN, FindingView, Report, count_facts, list_to_correct, sum_up
from monitor.cycle.run import Cycle, audit_and_discover
from monitor.findings.snapshot import snapshot_of
from monitor.operations.proposals import proposals_toml
from monitor.store.database import Store
from monitor.store.findings import StoredFinding, load_findings, matching
from monitor.store.outbox import Channel
from monitor.store.pages import failed_pages, mark_all_seen
from monitor.store.proposals import StoredProposal, count_proposals, list_proposals
from monitor.system.errors import SamepageError

BEST_IN_SCAN = 50  # a webmaster will read fifty

_STARTS_WITH_HOST = re.compile(r"\w[\w-]*[.:]")

Keys = dict[str, Any]  # of one table of the config
Folders = dict[str, Path]  # by the made-up address under which each is stored


def render_scan(monitor: Monitor) -> str:
    """Returns the HTML of a report on the most harmful findings and the best proposals in the store."""
    report = Report(Recipient(Channel.FILE, ""), monitor.now())
    with snapshot_of(monitor) as snapshot:
        db = snapshot.db
        report.sites, report.facts = sum_up(db, monitor.config.sites), count_facts(db)
        list_to_correct(report, map(FindingView.whole, snapshot.findings()), BEST_IN_SCAN)
        report.proposals = list_proposals(db, limit=BEST_IN_SCAN)
        report.more_proposals = count_proposals(db) - len(report.proposals)
        return render_part(
            monitor.config,
            "scan.html",
            report=report,
            examples=BEST_SHOWN,
            links=ReportLinks(monitor, report.recipient, Editors(snapshot)),
            as_config=lambda stored: proposals_toml(monitor, [stored]),
        )


@dataclass(frozen=True, slots=True)
class Result:
    """What `scan` or `diff` found."""

    pages: dict[str, int]  # total, changed and failed
    problems: list[str]  # the parts of the job that could not be done
    findings: list[StoredFinding]
    proposals: list[StoredProposal] = field(default_factory=list)
    html: str = ""  # the report of a scan


def diff(
    old: str | Path, new: str | Path, url: str | None = None, second_opinion: Keys | None = None, **settings: Any
) -> Result:
    """Finds the drift between two builds. `url` is where the site is served; `settings` are keys of a `[[site]]`."""
    address = url.rstrip("/") + "/" if url else _address_for(Path(new), {})
    with _scratch([{**settings, "url": address}], second_opinion) as monitor:
        (site,) = monitor.config.sites
        _store_build(monitor, Path(old))
        skip_audit(monitor)
        with monitor.store.write() as db:
            mark_all_seen(db)  # the old build is not indexed, since only the new one is searched
        crawl = _store_build(monitor, Path(new))
        unchecked = settle(monitor, confirm=False)
        audit_edits(monitor)
        with monitor.store.read() as db:
            kinds = set(Kind) - {Kind.UNCHECKED}
            found, failed = load_findings(db, *matching(kinds)), failed_pages(db, site.name)
    cycle, folders = Cycle([crawl], unchecked, Delivery()), {} if url else {site.prefix: Path(new)}
    unread = [f"{_on_disk(page.url, folders)} cannot be read: {page.error}. Mend or exclude it." for page in failed]
    return Result(cycle.pages, cycle.problems + unread, [_finding_on_disk(stored, folders) for stored in found])


def _store_build(monitor: Monitor, folder: Path) -> Crawl:
    if (crawl := store_folder(monitor, monitor.config.sites[0], folder)).error:
        raise SamepageError(f"{crawl.error}.")
    return crawl


def scan(
    *targets: str | Path, progress: Progress | None = None, second_opinion: Keys | None = None, **settings: Any
) -> Result:
    """Audits sites once, each given as an address or a folder. `settings` are keys of a `[[site]]`."""

    folders: Folders = {}
    tables = [_site_table(target, folders) | settings for target in dict.fromkeys(targets)]
    with _scratch(tables, second_opinion) as monitor:
        sites = monitor.config.sites
        crawls = crawl_sites(monitor, [site for site in sites if site.url not in folders], progress)
        crawls += [store_folder(monitor, site, folders[site.url]) for site in sites if site.url in folders]
        cycle = Cycle(crawls, settle(monitor, confirm=False), Delivery())
        audit_and_discover(monitor, progress)
        html = render_scan(monitor)
        with monitor.store.read() as db:
            found, proposals = load_findings(db, *matching()), list_proposals(db)
    for address, folder in folders.items():
        html = html.replace(f'href="{address}', f'href="{escape(_on_disk(address, folders))}')
        html = html.replace(f">{urlsplit(address).netloc}", f">{escape(str(folder))}")
    found = [_finding_on_disk(stored, folders) for stored in found]
    proposals = [replace(p, proposal=replace(p.proposal, quotes=_moved(p.proposal.quotes, folders))) for p in proposals]
    return Result(cycle.pages, cycle.problems, found, proposals, html)


@contextmanager
def _scratch(sites: list[Keys], second_opinion: Keys | None) -> Iterator[Monitor]:
    """Yields an installation for these sites whose database is deleted afterwards."""
    with TemporaryDirectory(prefix="samepage-") as folder:
        tables = {"site": sites, "storage": {"path": f"{folder}/scratch.db"}, "second_opinion": second_opinion}
        config = make_config(tables, Path(), "The options")
        with Monitor(config, Store(config.storage.path)) as monitor:
            yield monitor


def _site_table(target: str | Path, folders: Folders) -> dict[str, Any]:
    """Makes the `[[site]]` table for an address or a folder. A folder is also added to `folders`."""
    if isinstance(target, Path) or Path(target).is_dir() or not _STARTS_WITH_HOST.match(target):
        folders[address := _address_for(Path(target), folders)] = Path(target)
        return {"name": str(target), "url": address}
    try:
        url = web_address(target)
    except ValueError as error:
        raise SamepageError(f"Cannot scan: {error}.") from None
    return {"url": url, "requests_per_second": math.inf} if is_local(url) else {"url": url}


def _address_for(folder: Path, taken: Folders) -> str:
    """Makes up the address under which a folder's pages are stored."""
    name = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower())[:40].strip("-") or "site"
    return f"http://{name}{len(taken) + 1 if taken else ''}.localhost/"


def _on_disk(url: str, folders: Folders) -> str:
    """Turns the made-up address of a folder's page into the `file:` address of its file."""
    for address, folder in folders.items():
        if url.startswith(address):
            return f"{folder.resolve().as_uri()}/{url.removeprefix(address)}"
    return url


def _moved(quotes: Sequence[Quote], folders: Folders) -> tuple[Quote, ...]:
    return tuple(replace(quote, url=_on_disk(quote.url, folders)) for quote in quotes)


def _finding_on_disk(stored: StoredFinding, folders: Folders) -> StoredFinding:
    sides: dict[str, Any] = {state: _moved(getattr(stored.finding, state), folders) for state in PlaceState}
    return replace(stored, finding=replace(stored.finding, **sides))
