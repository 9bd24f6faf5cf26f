"""A site that keeps changing, for runs that cover months on a fake clock."""

import random
from datetime import date, timedelta

from tests.support.site import html

WORDS = "river library garden lecture harbour museum festival orchard bridge archive studio meadow theatre quay".split()  # noqa: SIM905


def site_on(day, hour):
    """One page has a clock, one a token; a notice is rewritten daily; a fee rises weekly, a day late on one page."""
    pages = {}
    for path, fee_day in (("/fees", day), ("/faq", max(day - 1, 0)), ("/apply", day)):
        pages[path] = f"<h1>{path[1:].title()}</h1><p>The registration fee is ${1200 + 10 * (fee_day // 7):,}.</p>"
    for number in range(7):
        chance = random.Random(f"{number} {(day + number) // 7}")
        sentences = "".join(f"<p>{' '.join(chance.choices(WORDS, k=12))}.</p>" for _ in range(5))
        pages[f"/notice-{number}"] = f"<h1>Notice</h1>{sentences}"
    pages["/notice-0"] += f"<footer>Last updated {date(2027, 1, 1) + timedelta(day)} {hour:02}:00</footer>"
    pages["/apply"] += f'<input type="hidden" name="token" value="{random.Random(day * 24 + hour).getrandbits(64):x}">'
    return {path: html(body, path[1:]) for path, body in pages.items()}


def live_day(samepage, website, day, every_hours=1):
    for hour in range(0, 24, every_hours):
        website.pages.update(site_on(day, hour))
        samepage.time += timedelta(hours=every_hours, minutes=-1)
        samepage.check()


def database_size(samepage):
    with samepage.monitor.store.read() as db:
        pages, size = (db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("page_count", "page_size"))
    return pages * size
