"""Lays out the plots of the review pages. Positions are percentages from the top left, so a plot fits any width."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import dropwhile, groupby, islice
from math import ceil, floor, log10, sqrt
from operator import itemgetter
from typing import NamedTuple

MOST_SITES, MOST_ARCS = 7, 12  # more cannot be told apart
SITE_SPACING = 48  # pixels, as are the other measures of the arc picture
ARC_ROOM = 110
THICKEST_ARC = 9


class Tick(NamedTuple):
    """A labelled line across a plot."""

    value: float
    y: float


class Scale(NamedTuple):
    """The vertical axis of a plot."""

    low: float
    step: float
    steps: int

    def y(self, value: float) -> float:
        return round(100 - 100 * (value - self.low) / (self.step * self.steps), 2)

    @property
    def ticks(self) -> list[Tick]:
        values = (self.low + self.step * count for count in range(self.steps + 1))
        return [Tick(value, self.y(value)) for value in values]


def round_scale(low: float, high: float) -> Scale:
    """Covers the range with a few steps of 1, 2 or 5 times a power of ten."""
    rough = (high - low) / 4
    power = 10.0 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return Scale(floor(low / step) * step, step, ceil(high / step) - floor(low / step))


class Day(NamedTuple):
    """The numbers of findings that opened and resolved on one day."""

    start: datetime
    opened: int
    resolved: int


class Bars(NamedTuple):
    """The plot of findings opened and resolved on each day."""

    days: Sequence[Day]
    scale: Scale
    width: float  # of one day


def bars(days: Sequence[Day]) -> Bars:
    # Reaching at least 4 keeps the steps whole.
    return Bars(days, round_scale(0, max(4, *(max(day.opened, day.resolved) for day in days))), 100 / len(days))


class PlotStep(NamedTuple):
    """A price, and the stretch of the plot for which it held."""

    at: datetime
    value: float
    x: float
    until_x: float
    y: float


class Steps(NamedTuple):
    """The plot of a price over time."""

    steps: list[PlotStep]
    scale: Scale


def steps(points: Sequence[tuple[datetime, float | None]], now: datetime) -> Steps | None:
    """Plots values that each last until the next. The points are oldest first, and None leaves a gap."""
    changes = list(dropwhile(lambda point: point[1] is None, (next(run) for _, run in groupby(points, itemgetter(1)))))
    if not (values := [value for _, value in changes if value is not None]):
        return None
    low, high = min(values), max(values)
    margin = (high - low or abs(high) or 1) / 10
    scale = round_scale(max(low - margin, 0) if low >= 0 else low - margin, high + margin)
    start = changes[0][0]
    seconds = (max(now, changes[-1][0]) - start).total_seconds() or 1
    xs = [round(100 * (at - start).total_seconds() / seconds, 2) for at, _ in changes] + [100]
    known = ((i, at, value) for i, (at, value) in enumerate(changes) if value is not None)
    return Steps([PlotStep(at, value, xs[i], xs[i + 1], scale.y(value)) for i, at, value in known], scale)


class SiteDot(NamedTuple):
    """A site in the picture of which sites repeat which."""

    site: str
    y: int
    others: int  # sites that it shares statements with


class Arc(NamedTuple):
    """The line between two sites that share statements."""

    sites: tuple[str, str]
    statements: int
    path: str
    thickness: float


class Arcs(NamedTuple):
    """The picture of which sites repeat which."""

    stops: list[SiteDot]
    arcs: list[Arc]
    x: int
    height: int


def arcs(pairs: Sequence[tuple[str, str, int]]) -> Arcs:
    """Draws sites in a column, with an arc between two that share statements. The pairs come strongest first."""
    others = Counter(site for one, other, _ in pairs for site in (one, other))
    rows = {site: row for row, site in enumerate(islice(others, MOST_SITES))}
    stops = [SiteDot(site, SITE_SPACING // 2 + SITE_SPACING * row, others[site]) for site, row in rows.items()]
    drawn = []
    for one, other, count in [pair for pair in pairs if pair[0] in rows and pair[1] in rows][:MOST_ARCS]:
        top, bottom = sorted((stops[rows[one]].y, stops[rows[other]].y))
        reach = (ARC_ROOM - THICKEST_ARC) * sqrt(abs(rows[one] - rows[other]) / (len(rows) - 1))
        path = f"M{ARC_ROOM} {top}A{reach:.0f} {(bottom - top) // 2} 0 0 0 {ARC_ROOM} {bottom}"
        drawn.append(Arc((one, other), count, path, round(1 + (THICKEST_ARC - 1) * count / pairs[0][2], 1)))
    return Arcs(stops, drawn, ARC_ROOM, SITE_SPACING * len(stops))
