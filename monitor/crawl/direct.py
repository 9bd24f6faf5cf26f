"""Requests that store nothing, for rehearsals and the heartbeat."""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from monitor.config import Config
from monitor.config.fields import is_local
from monitor.config.site import SiteSettings
from monitor.crawl.errors import FetchError
from monitor.crawl.fetcher import Fetcher
from monitor.crawl.hosts import Hosts
from monitor.crawl.http import Client
from monitor.crawl.parsing import Parser, Reads
from monitor.crawl.reader import Reader
from monitor.crawl.reading import Unread
from monitor.crawl.redirects import Chain
from monitor.crawl.replies import page_cap
from monitor.crawl.scope import Scope, is_same_host
from pages.document import Document, PageError
from pages.urls import origin_of

THREADS = 8
PING_SECONDS = 10


def fetch_documents(urls: Iterable[str], config: Config | None = None) -> dict[str, Document | str]:
    """For each address a document that can be parsed, from where it redirects to on its host, or the reason why not.

    With a config, its sites' settings apply. Without one, the defaults do, but this machine is asked at full speed.
    """
    urls = list(dict.fromkeys(urls))
    is_unlimited = not config and all(map(is_local, urls))
    defaults = SiteSettings(requests_per_second=math.inf) if is_unlimited else config and config.defaults
    fetcher = Fetcher(
        Scope(config.sites if config else ()), Hosts(), partial(datetime.now, UTC), defaults or SiteSettings()
    )
    with ThreadPoolExecutor(THREADS) as threads, Parser() as parser, closing(Reader(fetcher)) as reader, fetcher:
        fetched = threads.map(lambda url: parser.drive([_fetch(fetcher, reader, url)])[0], urls)
        return dict(zip(urls, fetched, strict=True))


def _fetch(fetcher: Fetcher, reader: Reader, url: str) -> Reads[Document | str]:
    try:
        chain = Chain(url)
        origin = origin_of(chain.url)
        while chain.follow(reply := fetcher.get(chain, {}, page_cap)):
            if site := fetcher.scope.owner(url):
                fetcher.scope.follow(site, chain.url)
            if not (is_same_host(origin, origin_of(chain.url)) or fetcher.scope.owner(chain.url)):
                return f"it redirects to {chain.url.partition('?')[0]}, on another host"
        document = replace(reader.document(reply, chain.url), url=chain.url)
        yield Unread(document, is_known=False)
    except (FetchError, PageError) as error:
        return str(error)
    return document


def ping(url: str) -> str | None:
    """Requests a heartbeat address. Gives the reason if that failed, without the address, which is a secret."""
    client = Client(SiteSettings(timeout=f"{PING_SECONDS}s"))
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
