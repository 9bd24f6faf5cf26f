"""Times the other commands, both APIs and the review pages in CPU seconds: `python -m benchmarks.commands [PAGES ...]`.

The site is a catalog with a sheet of as many rows. One deadline is stale on all its pages.
"""

import lzma
import os
import sqlite3
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard

import samepage as api
from benchmarks.campus import WORDS
from benchmarks.process import cpu_seconds, nginx, samepage
from monitor.cycle.indexing import index_pages
from monitor.cycle.reports.links import sign_in_link
from monitor.demo import free_port
from monitor.web.app import create_app
from tests.migrations.story import CONFIG
from tests.support.site import html

SIZES = (30, 600)
RELEASED = Path(__file__).parent.parent / "tests/migrations/format-0001.db.xz"
DEADLINE = "<p>The application deadline for all evening courses is 1 May 2027.</p>"
TOKEN = "a-token-for-the-benchmark-alone-0123456789"
SETTINGS = """
[web]
api_token_env = "SAMEPAGE_API_TOKEN"
[[site]]
url = "{url}"
root = "pages"
requests_per_second = inf
[[catalog]]
name = "courses"
url = "{url}"
[[source]]
name = "fees"
path = "fees.csv"
"""


def write_catalog(folder: Path, size: int) -> None:
    (pages := folder / "pages").mkdir()
    courses = [(f"{WORDS[100 + 2 * n]} {WORDS[101 + 2 * n]}".title(), 100 + 5 * n) for n in range(size)]
    for number, (name, fee) in enumerate(courses):
        room = f"<p>Locker keys for room {number // 2} cost ${number // 2 + 2}.50.</p>"
        (pages / f"{number}.html").write_text(html(f"<h1>{name}</h1><p>Fee: ${fee}</p>{room}{DEADLINE}", name))
    cards = (f'<li><h3><a href="{n}.html">{name}</a></h3><p>${fee}</p></li>' for n, (name, fee) in enumerate(courses))
    (pages / "index.html").write_text(html(f"<h1>Courses</h1>{DEADLINE}<ul>{''.join(cards)}</ul>", "Courses"))
    (folder / "fees.csv").write_text("Course,Fee ($)\n" + "".join(f"{name},{fee}\n" for name, fee in courses))


def timed(work: str, function: Callable[..., object], *arguments: object, **options: object) -> object:
    before = cpu_seconds()
    result = function(*arguments, **options)
    show(work, cpu_seconds() - before)
    return result


def show(work: str, seconds: float) -> None:
    print(f"  {work:44}{seconds:7.3f}", flush=True)


def time_python_api(monitor: api.Monitor, folder: Path) -> int:
    """Gives the id of the finding that the edit opens."""
    timed("run_cycle, the first", api.run_cycle, monitor)
    index = folder / "pages/index.html"
    index.write_text(index.read_text().replace("1 May", "15 May"))
    timed("run_cycle, after the edit", api.run_cycle, monitor)
    (stored,) = timed("list_findings", api.list_findings, monitor, kinds=[api.Kind.DRIFT])
    for function, *arguments in (
        (api.status,),
        (api.list_proposals,),
        (api.list_records, "courses"),
        (api.find, "1 May 2027"),
        (api.acknowledge, stored.id),
        (api.reopen, stored.id),
        (api.mark_right, stored.id, stored.finding.stale[0].url),
        (api.recheck, stored.id),
    ):
        timed(function.__name__, function, monitor, *arguments)
    return stored.id


def time_web(monitor: api.Monitor, finding: int) -> None:
    client, base = create_app(monitor).test_client(), f"http://{monitor.config.web.listen}"
    client.get(sign_in_link(monitor))
    pages = ("/", "/findings", f"/findings/{finding}", f"/findings/{finding}/repair", "/proposals", "/sources")
    requests = [("GET", path, None) for path in (*pages, "/catalogs/records?catalog=courses", "/search?q=May+1st")]
    requests += [("GET", f"/api/v1/{path}", None) for path in ("findings", f"findings/{finding}", "openapi.json")]
    requests += [("POST", f"/api/v1/findings/{finding}/{action}", {}) for action in ("acknowledge", "reopen")]
    requests += [("POST", "/api/v1/published", {"urls": [monitor.config.sites[0].url]})]
    for method, path, body in requests:
        options = {"method": method, "json": body, "base_url": base, "headers": {"Authorization": f"Bearer {TOKEN}"}}
        if (answer := timed(f"{method} {path}", client.open, path, **options)).status_code >= 300:
            sys.exit(f"{path} answered {answer.status_code}")


def time_upgrade(folder: Path) -> None:
    """Adds the catalog's pages to a database that version 0.1.0 wrote, and opens it."""
    (old := folder / "old").mkdir()
    (old / "samepage.toml").write_text(CONFIG)
    (old / "samepage.db").write_bytes(lzma.decompress(RELEASED.read_bytes()))
    with closing(sqlite3.connect(old / "samepage.db")) as db, db:
        for file in (folder / "pages").iterdir():
            url, body = f"https://www.example.edu/more/{file.name}", zstandard.compress(file.read_bytes())
            page = db.execute("INSERT INTO pages (url, site) VALUES (?, 'university')", (url,)).lastrowid
            insert = "INSERT INTO versions (page, fetched_at, content_type, body) VALUES (?, ?, 'text/html', ?)"
            version = db.execute(insert, (page, datetime.now(UTC).timestamp(), body)).lastrowid
            db.execute("UPDATE pages SET version = ?, checked_version = ? WHERE id = ?", (version, version, page))
    with timed("upgrade from format 0001", api.Monitor.open, old / "samepage.toml") as monitor:
        timed("indexing its pages anew", index_pages, monitor)


def measure(folder: Path, size: int) -> None:
    print(f"{size:,} pages; CPU seconds", flush=True)
    write_catalog(folder, size)
    port = free_port()
    (folder / "samepage.toml").write_text(SETTINGS.format(url=f"http://127.0.0.1:{port}/"))
    with nginx(folder, f"access_log off; server {{ listen 127.0.0.1:{port}; root pages; }}", port):
        with api.Monitor.open(folder / "samepage.toml") as monitor:
            time_web(monitor, finding := time_python_api(monitor, folder))
            proposal = api.list_proposals(monitor)[0].id
        commands = ("validate", "sources", "records courses", f"accept {proposal}", "backup copy.db")
        for command in (*commands, f"fix {finding}", f"fix {finding} --apply"):
            show(f"samepage {command}", samepage(folder, *command.split()).cpu)
    time_upgrade(folder)


if __name__ == "__main__":
    os.environ["SAMEPAGE_API_TOKEN"] = TOKEN
    for count in map(int, sys.argv[1:] or SIZES):
        with TemporaryDirectory() as scratch:
            measure(Path(scratch), count)
