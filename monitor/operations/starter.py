"""Writes a first config for some addresses, and suggests the linked hosts that may be further sites."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import tomli_w
from publicsuffixlist import PublicSuffixList

from monitor.config import make_config
from monitor.cycle.crawl.direct import fetch_documents
from pages.document import Document
from pages.page import Page
from pages.urls import origin_of

MOST_SUGGESTIONS = 30

_TOP = """\
# Samepage's config. Try it with `samepage validate`, then start `samepage run`.

# language = "en"                  # of mail and the review pages: en | ja

# [email]                          # without it, reports are HTML files beside the database
# host = "smtp.example.edu"
# username = "monitor"
# password_env = "SAMEPAGE_SMTP_PASSWORD"    # the environment variable that holds the password
# from = "Samepage <monitor@example.edu>"
# to = ["webmaster@example.edu"]   # get every report

# [web]                            # the review pages; sign in with `samepage login`
# listen = "127.0.0.1:8350"
"""
_SITE_KEYS = """\
# schedule = "6h"                  # an interval, or a cron line such as "0 7 * * mon-fri"
# owners = ["web@example.edu"]     # get what is stale on this site
# exclude = ["/calendar/*"]        # not crawled
# archive = ["/news/*"]            # crawled, but never called stale
"""


@dataclass(frozen=True, slots=True)
class Starter:
    """A first config, with the hosts that it suggests and the addresses that could not be read."""

    text: str
    suggested: list[str]
    unreadable: dict[str, str]  # the reason, by address


def starter_config(urls: Sequence[str]) -> Starter:
    """Reads the start page of each address, and makes a commented config for those sites."""
    sites = make_config({"site": [{"url": url} for url in dict.fromkeys(urls)]}, Path(), "The addresses").sites
    documents = fetch_documents(site.url for site in sites)
    pages = [Page(document) for document in documents.values() if isinstance(document, Document)]
    suggested = linked_hosts(pages, [*documents, *(page.url for page in pages)])
    parts = [_TOP, *(f"[[site]]\n{tomli_w.dumps({'name': site.name, 'url': site.url})}{_SITE_KEYS}" for site in sites)]
    if suggested:
        parts.append("# These hosts of the same domain are linked from your sites. To watch one, remove its two #.")
        parts += [f"# [[site]]\n# {tomli_w.dumps({'url': url})}" for url in suggested]
    return Starter("\n".join(parts), suggested, {url: why for url, why in documents.items() if isinstance(why, str)})


def linked_hosts(pages: list[Page], own: list[str]) -> list[str]:
    """Lists the other hosts of the sites' own domains that the pages link to, the most linked first."""
    suffixes = PublicSuffixList()
    hosts = {_host(url) for url in own}
    domains = {suffixes.privatesuffix(host) for host in hosts if not host[-1].isdigit()} - {None}
    links = [link.url for page in pages for link in page.links if link.url and "@" not in origin_of(link.url)]
    origins = {_host(url): origin_of(url) for url in links}
    counts = Counter(host for url in links if (host := _host(url)) not in hosts)
    near = [host for host, _ in counts.most_common() if suffixes.privatesuffix(host) in domains]
    return [f"{origins[host]}/" for host in near[:MOST_SUGGESTIONS]]


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")
