"""Times the audit and discovery as a site grows: `python -m benchmarks.audit [--no-contradictions] [PAGES ...]`.

The site is made up, and every check has work on it: each page has a translation, a link to an anchor, a date with its
weekday and a postal address, and one in ten has a dead link. Times are CPU seconds, all in one process.
"""

import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.app import Monitor
from monitor.cycle import batches
from monitor.cycle.audit import run
from monitor.cycle.crawl.folder import store_folder
from monitor.cycle.discover import discover
from monitor.cycle.indexing import index_pages

SIZES = (1000, 10_000)
FOOTER = "<footer><p>Northfield College<br>12 Mill Lane<br>Leeds LS1 4AB</p></footer>"


def write_page(folder: Path, language: str, number: int, added: str = "") -> None:
    day = date(2027, 1, 1) + timedelta(days=number % 365)
    text = {
        "en": f"<p>This course is taught by the faculty at the harbour.{added}</p><p>It starts on {day:%A, %d %B %Y}.",
        "ja": f"<p>この講座は港で教員が教えています。</p><p>{day.year}年{day.month}月{day.day}日に始まります。",
    }[language]
    links = f'<p><a href="{number // 2}.html#top-title">Course</a>' + '<a href="/lost.html">Map</a>' * (not number % 10)
    head = f'<html lang="{language}"><meta charset="utf-8"><title>C{number}</title><h1 id="top-title">C{number}</h1>'
    (folder / language).mkdir(parents=True, exist_ok=True)
    (folder / language / f"{number}.html").write_text(head + text + links + FOOTER)


def measure(folder: Path, pages: int) -> None:
    for number in range(pages):
        write_page(folder / "site", ("en", "ja")[number % 2], number // 2)
    (folder / "samepage.toml").write_text('[[site]]\nurl = "https://www.example.edu/"\n')
    with Monitor.open(folder / "samepage.toml") as monitor:
        for step in ("first cycle", "one edit"):
            store_folder(monitor, monitor.config.sites[0], folder / "site")
            index_pages(monitor)
            checks, discovery = (seconds(partial(work, monitor)) for work in (run.audit, discover))
            print(f"{pages:>7,} pages, {step:12} audit {checks:6.2f} s, discovery {discovery:6.2f} s", flush=True)
            write_page(folder / "site", "en", 1, " Bring your own passport along.")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    run.PAGES_WORTH_WORKERS = batches.TASKS_WORTH_WORKERS = sys.maxsize
    if "--no-contradictions" in sys.argv:
        run.AUDITS = [each for each in run.AUDITS if each is not run.CONTRADICTIONS]
    for count in [int(word) for word in sys.argv[1:] if word.isdecimal()] or SIZES:
        with TemporaryDirectory() as scratch:
            measure(Path(scratch), count)
