"""Times the check for drift on made-up sites of growing size.

python -m benchmarks.drift [PAGES ...]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.app import Monitor
from monitor.config import make_config
from monitor.cycle.check.drift import check
from monitor.cycle.crawl.folder import store_folder
from monitor.cycle.indexing import index_pages
from monitor.findings.snapshot import Snapshot
from monitor.store.database import Store
from monitor.store.pages import mark_checked, unchecked_pages

SIZES = (1000, 10_000)
FOOTER = "<footer><p>Fen College, 12 Mill Road<p>Tel 01632 960123</footer>"


def build(folder: Path, size: int) -> None:
    for number in range(size):
        course = f"<h1>Course {number}</h1><p>Fee: ${100 + number % 20 * 10}<p>Classes start on {number % 28 + 1} May."
        (folder / f"course-{number:06}.html").write_text(f"<title>Course {number}</title>{course}{FOOTER}")
    rows = "".join(f"<tr><td>Locker {number}<td>${number}.50" for number in range(size // 5))
    for name in ("admissions", "faq"):
        (folder / f"{name}.html").write_text(f"<h1>{name}</h1><p>Bursary applications close on 1 May.{FOOTER}")
        (folder / f"lockers-{name}.html").write_text(f"<h1>Lockers</h1><table>{rows}</table>")


# What is replaced, and in which files. Each is checked by itself, as findings are not saved.
CHANGES = {
    "one deadline, one stale page": ("admissions.html", "1 May", "15 May"),
    "one course's own fee": ("course-000007.html", "Fee: $", "Fee: $1"),
    "one footer, all others stale": ("faq.html", "960123", "960777"),
    "every row of a copied table": ("lockers-faq.html", ".50", ".75"),
    "every page's own date": ("course-*.html", " May", " June"),
}


def measure(monitor: Monitor, folder: Path) -> str:
    store_folder(monitor, monitor.config.sites[0], folder)
    index_pages(monitor)
    with monitor.store.write() as db:
        changes, start = unchecked_pages(db), time.process_time()
        found = check(Snapshot(db, monitor.config, monitor.now(), changes)).found
        seconds = time.process_time() - start
        mark_checked(db, changes)
    return f"{seconds:8.3f} s of CPU, {len(found)} findings, {sum(len(each.stale) for each in found)} stale places"


def main(sizes: list[int]) -> None:
    for size in sizes:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, "site")
            folder.mkdir()
            build(folder, size)
            config = make_config({"site": [{"url": "http://example.edu/"}]}, Path(scratch), "The benchmark")
            with Monitor(config, Store(config.storage.path)) as monitor:
                print(f"{size:7} pages  {'first crawl':32}{measure(monitor, folder)}")
                for name, (pattern, old, new) in CHANGES.items():
                    for file in folder.glob(pattern):
                        file.write_text(file.read_text().replace(old, new))
                    print(f"{size:7} pages  {name:32}{measure(monitor, folder)}", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or list(SIZES))
