"""Rehearses a config against the real sites, storing nothing."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from constraints.checks.choose import rehearse
from constraints.constraint import Constraint
from constraints.findings import Quote
from monitor.app import Monitor, page_workers
from monitor.config import Catalog, Config, Site
from monitor.config.root import SecondOpinion
from monitor.cycle.crawl.direct import fetch_documents
from monitor.cycle.opinion import ChatModel, examine
from monitor.cycle.sources.refresh import fetch_source, read_source
from monitor.operations.preview import segment_url
from monitor.store.database import Store
from monitor.system.errors import FetchError, SamepageError
from monitor.system.workers import Workers
from pages.document import Document
from pages.page import Page
from pages.sheets.workbook import Workbook


@dataclass(frozen=True, slots=True)
class Trial:
    """The result of trying one site, source, constraint, catalog, model or secret of the config."""

    subject: str
    ok: bool  # Samepage can do what the config asks; a constraint that does not hold today is still ok
    note: str
    quotes: tuple[Quote, ...] = ()


def validate(config: Config) -> Iterator[Trial]:
    """Tries each part of the config. While a secret is unset, it reports only that and fetches nothing."""
    if unset := list(_unset_secrets(config)):
        yield from unset
        return
    with page_workers(1) as workers:  # one process for all parts, since starting it takes longer than their work
        yield from _try_parts(config, workers)


def _try_parts(config: Config, workers: Workers) -> Iterator[Trial]:
    urls = [*(site.url for site in config.sites), *(place.url for rule in config.constraints for place in rule.places)]
    sources = _read_sources(config, workers)
    fetched = fetch_documents((url for url in urls if url not in sources), config, workers)
    fetched |= {url: _as_document(url, sources[url]) for url in sources.keys() & urls}
    pages = {url: Page(result) if isinstance(result, Document) else result for url, result in fetched.items()}
    yield from (_try_site(site, pages[site.url]) for site in config.sites)
    yield from (_try_source(source.name, sources[source.address]) for source in config.sources)
    yield from (_try_constraint(constraint, pages) for constraint in config.constraints)
    yield from (_try_list(config, catalog, url, workers) for catalog in config.catalogs for url in catalog.url)
    if config.second_opinion:
        yield _try_model(config.second_opinion)


def _unset_secrets(config: Config) -> Iterator[Trial]:
    microsoft = config.email and config.email.microsoft
    tables = filter(None, (config.email, microsoft, config.web, config.second_opinion, *config.chats, *config.sites))
    names = {name: key for table in tables for key, name in table if key.endswith("_env") and name}
    for name, key in names.items():
        if not os.environ.get(name):
            yield Trial(key, False, f"the environment variable {name} is not set")


def _try_site(site: Site, start: Page | str) -> Trial:
    subject = f"site {site.name}"
    if isinstance(start, str):
        return Trial(subject, False, f"{site.url} cannot be read: {start}")
    if site.root and not site.root.is_dir():
        return Trial(subject, False, f"its root, {site.root}, is not a folder")
    return Trial(subject, True, f"“{start.title}” at {start.url}" if start.title else start.url)


def _read_sources(config: Config, workers: Workers) -> dict[str, Workbook | str]:
    """Gives for each source's address its cells, or the reason why they cannot be read."""
    read: dict[str, Workbook | str] = {}
    if not config.sources:
        return read
    with TemporaryDirectory(prefix="samepage-") as folder, closing(Store(Path(folder, "scratch.db"))) as store:
        monitor = Monitor(config, store, workers=workers)
        for source in config.sources:
            try:
                read[source.address], _ = read_source(monitor, source, fetch_source(monitor, source))
            except FetchError as error:
                read[source.address] = str(error)
    return read


def _as_document(url: str, source: Workbook | str) -> Document | str:
    return source if isinstance(source, str) else Document(url, source.pack(), "application/json")


def _try_source(name: str, source: Workbook | str) -> Trial:
    subject = f"source {name}"
    if isinstance(source, str):
        return Trial(subject, False, f"it cannot be read: {source}")
    rows = sum(len(table.rows) for table in source.tables)
    return Trial(subject, True, f"{rows:,} {'row' if rows == 1 else 'rows'}; see them with: samepage sources --preview")


def _try_constraint(constraint: Constraint, pages: dict[str, Page | str]) -> Trial:
    subject = f"constraint {constraint.name}"
    if not constraint.places:
        return Trial(subject, True, "is checked on every page, once they are crawled")
    rehearsal = rehearse(constraint, pages)
    if rehearsal.problems:
        return Trial(subject, False, " ".join(map(str, rehearsal.problems)), tuple(rehearsal.quotes))
    if violation := rehearsal.violation:
        return Trial(subject, True, "can be checked, and does not hold today", violation.stale + violation.current)
    return Trial(subject, True, "holds", tuple(rehearsal.quotes))


def _try_model(settings: SecondOpinion) -> Trial:
    """Gives the model its exam, within the time that a cycle would wait for it."""
    model, deadline = ChatModel(settings), monotonic() + settings.deadline.total_seconds()
    grade = examine(lambda doubts: model.ask(doubts, deadline - monotonic()))
    return Trial(f"model {settings.model}", bool(grade.passed), str(grade.note))


def _try_list(config: Config, catalog: Catalog, url: str, workers: Workers) -> Trial:
    subject = f"catalog {catalog.name}"
    try:
        _, records = segment_url(url, catalog.select, config, workers=workers)
    except SamepageError as error:
        return Trial(subject, False, str(error))
    if not records:
        return Trial(subject, False, f"no list was found on {url}; name its region with select")
    return Trial(subject, True, f"{len(records)} records on {url}, from “{records[0].title}” to “{records[-1].title}”")
