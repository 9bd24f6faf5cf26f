"""A history that fills the database's tables. To keep a new format: `python -m tests.migrations.story`."""

import json
import lzma
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import samepage
from monitor.cycle.check.settle import settle
from monitor.cycle.crawl.folder import store_folder
from monitor.cycle.run import NO_GRACE, explore
from monitor.store.database import FORMAT
from tests.support.installation import Installation
from tests.support.site import html
from tests.support.university import university

CONFIG = """
[[site]]
name = "university"
url = "https://www.example.edu/"

[[constraint]]
name = "The old address is gone"
kind = "absent"
text = "12 Mill Road"

[[catalog]]
name = "courses"
url = "https://www.example.edu/courses.html"
"""
COURSES = ("Algebra", "Botany", "Chemistry", "Drama", "Economics", "French")


def pages(deadline="1 May 2027", phone="020 7946 0101", fee=100):
    """The site, with these facts as they are on the pages that get updated first."""
    site = university() | {"/admissions": university(deadline)["/admissions"]}
    for path, number in (("/contact", phone), ("/visit", "020 7946 0101")):
        text = f"<p>Call the registry on {number}.</p><p>Parking costs £4.50 a day.</p><p>Write to help@example.edu"
        site[path] = html(f"<h1>{path[1:]}</h1>{text}", path[1:])
    site["/map"] = html("<h1>Map</h1><p>We are at 12 Mill Road.</p>")
    cards = ""
    for number, name in enumerate(COURSES):
        price = 100 + 10 * number
        cards += f'<li><h3><a href="{name}.html">{name}</a></h3><p>${price if number else fee}.00</p></li>'
        site[f"/{name}"] = html(f"<h1>{name}</h1><p>Price: ${price}.00</p><p>An evening course in {name}.</p>", name)
    return site | {"/courses": html(f"<h1>Courses</h1><ul>{cards}</ul>", "Courses")}


def publish(installation, site):
    """A cycle, from files."""
    monitor, folder = installation.monitor, installation.path.with_name("site")
    folder.mkdir(exist_ok=True)
    for path, text in site.items():
        (folder / f"{path[1:]}.html").write_text(text)
    installation.wait("1h")
    store_folder(monitor, monitor.config.sites[0], folder)
    assert settle(monitor, confirm=False) == []
    explore(monitor, NO_GRACE)


def row_counts(path):
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in sorted(tables)}


def main(folder):
    installation = Installation(folder, CONFIG)
    monitor = installation.monitor
    publish(installation, pages())
    proposals = {str(stored.proposal.summary): stored.id for stored in samepage.list_proposals(monitor)}
    samepage.accept(monitor, [id_ for name, id_ in proposals.items() if "Parking" in name][:1])
    samepage.reject(monitor, [id_ for name, id_ in proposals.items() if "help@" in name][:1])
    publish(installation, pages("15 May 2027", "020 7946 0999", 90))
    for stored in installation.findings():
        if "7946" in str(stored.finding.summary):
            samepage.dismiss(monitor, stored.id, always=True, who="webmaster")
        elif stored.finding.kind is samepage.Kind.VIOLATION:
            samepage.snooze(monitor, stored.id, timedelta(days=30), who="webmaster")
    monitor.store.back_up(copy := folder / "copy.db")
    kept = Path(__file__).with_name(f"format-{FORMAT}.db.xz")
    kept.write_bytes(lzma.compress(copy.read_bytes()))
    kept.with_suffix("").with_suffix(".json").write_text(json.dumps(row_counts(copy), indent=1) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
