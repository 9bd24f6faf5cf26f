"""The sums that the overview page shows."""

from collections import Counter
from datetime import date, datetime, tzinfo

from sqlalchemy import Connection, Integer, cast, func, select

from monitor.store.findings import Happening, events

_QUARTER_HOUR = 900  # seconds; in every time zone a day starts on one


def happenings_by_day(db: Connection, since: datetime, zone: tzinfo) -> Counter[tuple[date, Happening]]:
    quarter = cast(cast(events.c.at, Integer) // _QUARTER_HOUR, Integer)
    query = select(quarter, events.c.what, func.count()).where(events.c.at >= since).group_by(quarter, events.c.what)
    counts: Counter[tuple[date, Happening]] = Counter()
    for number, what, count in db.execute(query):
        counts[datetime.fromtimestamp(number * _QUARTER_HOUR, zone).date(), Happening(what)] += count
    return counts
