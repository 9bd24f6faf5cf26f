"""Makes requests that store nothing, for rehearsals and the heartbeat."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from threading import Event

from monitor.app import page_workers
from monitor.config import Config
from monitor.config.fields import is_local
from monitor.config.site import SiteSettings
from monitor.cycle.crawl.digest import digest_of
from monitor.cycle.crawl.fetcher import Fetcher
from monitor.cycle.crawl.http import Chain, Client, page_cap
from monitor.cycle.crawl.scope import Scope, is_same_host
from monitor.cycle.crawl.visit import parse_in
from monitor.system.errors import FetchError
from monitor.system.hosts import Hosts
from monitor.system.workers import Workers
from pages.document import Document
from pages.urls import origin_of

THREADS = 8
PING_SECONDS = 10


def fetch_documents(
    urls: Iterable[str], config: Config | None = None, workers: Workers | None = None
) -> dict[str, Document | str]:
    """Gives for each address a document that can be parsed, past redirects on its host, or the reason why not.

    With a config, its sites' settings apply. Without one, the defaults do, but this machine is asked at full speed.
    A caller that fetches several times passes its `workers`, since starting one takes as long as parsing 1,000 pages.
    """
    urls = list(dict.fromkeys(urls))
    is_unlimited = not config and all(map(is_local, urls))
    defaults = SiteSettings(requests_per_second=math.inf) if is_unlimited else config and config.defaults
    scope, now = Scope(config.sites if config else ()), partial(datetime.now, UTC)
    fetcher = Fetcher(scope, Hosts(), now, defaults or SiteSettings(), Event())
    with ThreadPoolExecutor(THREADS) as threads, nullcontext(workers) if workers else page_workers(1) as pool, fetcher:
        return dict(zip(urls, threads.map(partial(_fetch, fetcher, pool), urls), strict=True))


def _fetch(fetcher: Fetcher, workers: Workers, url: str) -> Document | str:
    try:
        chain = Chain(url)
        origin = origin_of(chain.url)
        while chain.follow(reply := fetcher.get(chain, {}, page_cap)):
            if site := fetcher.scope.owner(url):
                fetcher.scope.follow(site, chain.url)
            if not (is_same_host(origin, origin_of(chain.url)) or fetcher.scope.owner(chain.url)):
                return f"it redirects to {chain.url.partition('?')[0]}, on another host"
        document = replace(fetcher.document(reply, chain.url), url=chain.url)
        parse_in(workers, digest_of, document, False)
    except FetchError as error:
        return str(error)
    return document


def ping(url: str, ca_files: Sequence[Path | None] = ()) -> str | None:
    """Requests a heartbeat address. Gives the reason if that failed, without the address, which is a secret."""
    client = Client(SiteSettings(timeout=f"{PING_SECONDS}s"), lambda: None, ca_files)
    try:
        chain = Chain(url)
        while chain.follow(reply := client.get(chain.link, {}, lambda _: 0)):
            if not is_same_host(origin_of(url), origin_of(chain.url)):
                return "it redirects to another host"
    except FetchError as error:
        return str(error)
    finally:
        client.close()
    return None if 200 <= reply.status < 300 else f"the server answers {reply.status}"
