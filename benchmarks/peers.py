"""The programs that the crawl benchmark runs side by side, each in its fastest documented set-up.

No peer filters or parses a page unless it must, each is handed the list of addresses, and none reports anything.
Update checks, consoles and sample watches are off, so they contact nothing but the benchmark's own server.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from monitor.demo import free_port

ENVIRONMENTS = Path(__file__).resolve().parent.parent / ".venv-peers"

Command = list[str | Path]

_SPIDER = """
import pathlib, scrapy

class Pages(scrapy.Spider):
    name = "pages"
    start_urls = pathlib.Path("urls.txt").read_text().split()
    custom_settings = {
        "CONCURRENT_REQUESTS": 32, "CONCURRENT_REQUESTS_PER_DOMAIN": 32, "DOWNLOAD_DELAY": 0, "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": False, "COOKIES_ENABLED": False, "RETRY_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False,
    }

    def parse(self, response):
        yield {"url": response.url, "body": response.text}
"""


@dataclass(frozen=True)
class Peer:
    package: str
    version: str
    set_up: Callable[[Path, Path, list[str]], Command]  # from its programs' folder, a scratch folder and addresses
    environment: dict[str, str] = field(default_factory=dict)
    extras: str = ""

    def command(self, folder: Path, urls: list[str]) -> Command:
        """To be run in the folder, for the first crawl and for each recheck. Installs the peer if need be."""
        home = ENVIRONMENTS / self.package
        if not any(home.glob(f"lib/*/site-packages/{self.package.replace('.', '_')}-{self.version}.dist-info")):
            subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
            wanted = f"{self.package}{self.extras}=={self.version}"
            subprocess.run([home / "bin/pip", "install", "--quiet", wanted, "html2text"], check=True)
        return self.set_up(home / "bin", folder, urls)


def _write_jobs(folder: Path, urls: list[str], config: dict[str, object], more: str = "") -> None:
    (folder / "jobs.yaml").write_text("---\n".join(f"url: {url}\n{more}" for url in urls))
    silent = {"display": {"new": False}, "report": {"stdout": {"enabled": False}}}
    (folder / "config.yaml").write_text(json.dumps(silent | config))


def _urlwatch(programs: Path, folder: Path, urls: list[str], more: str = "") -> Command:
    _write_jobs(folder, urls, {}, more)
    return [programs / "urlwatch", "--urls", "jobs.yaml", "--config", "config.yaml", "--cache", folder / "cache.db"]


def _webchanges(programs: Path, folder: Path, urls: list[str]) -> Command:
    # It makes a new client for every job, and one of HTTPX, its default, takes tens of milliseconds.
    _write_jobs(
        folder, urls, {"version_check": {"enabled": False}, "job_defaults": {"url": {"http_client": "requests"}}}
    )
    files = ("--jobs", folder / "jobs.yaml", "--config", folder / "config.yaml", "--database", folder / "snapshots.db")
    return [programs / "webchanges", *files]


def _scrapy(programs: Path, folder: Path, urls: list[str]) -> Command:
    """A recheck fetches all again: with Scrapy's HTTP cache it is slower."""
    (folder / "urls.txt").write_text("\n".join(urls))
    (folder / "spider.py").write_text(_SPIDER)
    return [programs / "scrapy", "runspider", "spider.py", "-O", "pages.jsonl"]


def _changedetection(programs: Path, folder: Path, urls: list[str]) -> Command:
    """Batch mode. Given addresses, it adds no sample watches."""
    options = ("-b", "-C", "-d", folder / "data", "-l", "ERROR", "-h", "127.0.0.1", "-p", str(free_port()))
    return [programs / "changedetection.io", *options, *(part for url in urls for part in ("-u", url))]


PEERS = (
    Peer("urlwatch", "2.29", _urlwatch),
    Peer("webchanges", "3.37.0", _webchanges, extras="[requests]"),
    Peer("scrapy", "2.20.0", _scrapy),
)
# The one peer that also reads each page's text, with the method that needs no other program.
URLWATCH_TEXT = Peer("urlwatch", "2.29", partial(_urlwatch, more="filter:\n  - html2text: pyhtml2text\n"))
CHANGEDETECTION = Peer(
    "changedetection.io",
    "0.60.10",
    _changedetection,
    {
        "DISABLE_VERSION_CHECK": "true",
        "LLM_FEATURES_DISABLED": "true",
        "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",  # its documented switch for watching one's own machine
        "DISABLE_BROTLI_TEXT_SNAPSHOT": "true",
    },
)
