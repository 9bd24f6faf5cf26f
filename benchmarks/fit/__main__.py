"""Fits the matcher's weights to labelled pairs, and says how they do on the sites that were left out.

    python -m benchmarks.fit DATA [--leave-out SITE ...] [--signals]

DATA is a folder with one edit history for each site. With --signals it also says what each signal is worth.
"""

import argparse
import zlib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.special import logit

from benchmarks.fit.examples import example_sites
from benchmarks.fit.histories import family_of
from benchmarks.fit.regression import TOPICS, fit, log_odds, named, write
from benchmarks.fit.samples import samples_of
from constraints.matcher.match import POSSIBLE, STALE, SUSPECT
from constraints.matcher.signals import SIGNALS
from constraints.matcher.table import Question, Use

FOLDS = 10
FULL_WEIGHT = 30  # pairs of one site; each counts for less if it has more, so that no site's habits rule the weights
PLAIN = 4  # the weight of the examples whose names say that they are plain: no user would forgive a mistake there
PLANTED_COINCIDENCE = 0.6  # the examples have far more equal values by chance than real sites of their size
FALSE_ALARMS = 0.075  # the share of unrelated places that may be called stale
NOISE = 25  # pairs called contradictions for each 100 pages of an unedited site; several make one finding
SCREENED_OUT = 0.01  # the share of contradictions that the quick signals may lose
IS_QUICK = [signal.is_quick for signal in SIGNALS.values()]
DIRECTIONS = np.array([signal.direction for signal in SIGNALS.values()])


class Table:
    """The samples for one question, as arrays. A sample has a row for each way in which it would be weighed."""

    def __init__(self, question, sites):
        owned = [(site, each) for site, samples in sites.items() for each in samples if each.question == question]
        self.question, self.samples = question, [each for _, each in owned]
        self.is_real = np.array([not site.startswith("example ") for site, _ in owned])
        self.real_sites = len({site for site, _ in owned if not site.startswith("example ")})
        self.families = [family_of(site) if real else site for (site, _), real in zip(owned, self.is_real, strict=True)]
        self.is_same, self.is_scored, self.is_reportable, self.stands_for = (
            np.array([getattr(each, name) for each in self.samples])
            for name in ("is_same", "is_scored", "is_reportable", "stands_for")
        )
        self.owners = np.array([at for at, each in enumerate(self.samples) for _ in each.rows])
        self.topics = np.array([TOPICS.index(topic) for each in self.samples for topic, _ in each.rows])
        self.signals = np.array([row for each in self.samples for _, row in each.rows])
        self.is_first = np.diff(self.owners, prepend=-1) != 0
        groups = [
            (family, question is Question.DRIFT or same)
            for family, same in zip(self.families, self.is_same, strict=True)
        ]
        sizes = Counter(groups)
        importance = np.array([min(1, (FULL_WEIGHT / sizes[group]) ** 0.5) for group in groups])
        importance[is_plain := np.array([site.startswith("example plain") for site, _ in owned])] *= PLAIN
        if question is Question.DRIFT:
            importance[~self.is_real & ~is_plain & ~self.is_same] *= PLANTED_COINCIDENCE
        self.importance = importance[self.owners]

    def fit(self, rows, columns):
        rows = rows & self.is_first
        labels = self.is_same[self.owners][rows]
        return fit(
            self.signals[rows][:, columns], self.topics[rows], labels, self.importance[rows], DIRECTIONS[columns]
        )

    def left_out(self, columns):
        """Returns each row's log-odds, by weights that were fitted without its site."""
        folds = np.array([zlib.crc32(family.encode()) // 7 % FOLDS for family in self.families])[self.owners]
        odds = np.zeros(len(folds))
        for own in (folds == fold for fold in range(FOLDS)):
            odds[own] = log_odds(self.fit(~own, columns), self.signals[own][:, columns], self.topics[own])
        return odds

    def loss(self, odds):
        return np.average(
            np.logaddexp(0, odds) - self.is_same[self.owners] * odds, weights=self.importance * self.is_first
        )

    def best(self, odds):
        """Returns each sample's highest log-odds."""
        found = np.full(len(self.samples), -np.inf)
        np.maximum.at(found, self.owners, odds)
        return np.where(self.is_reportable, found, -np.inf)

    def shift(self, best):
        """Returns what to add to the bias, so that the product's threshold gives the intended rate of false alarms."""
        if self.question is Question.DRIFT:
            return logit(STALE) - np.quantile(best[self.is_scored & ~self.is_same], 1 - FALSE_ALARMS, method="higher")
        unedited = np.flatnonzero(self.is_real & ~self.is_same)
        order = unedited[np.argsort(-best[unedited])]
        return (
            logit(SUSPECT)
            - best[order[np.searchsorted(100 * self.stands_for[order].cumsum() / self.real_sites, NOISE)]]
        )

    def report(self, best):
        for name, chosen in (("real sites", self.is_scored), ("examples", ~self.is_real)):
            same, other = best[chosen & self.is_same], best[chosen & ~self.is_same]
            if self.question is Question.CONTRADICTION:
                print(f"first look, {name}: found {np.mean(same >= logit(SUSPECT)):.1%} of {len(same)}")
                continue
            caught, false, listed, against = (
                np.mean(side >= logit(p)) for p in (STALE, POSSIBLE) for side in (same, other)
            )
            print(
                f"drift, {name}: caught {caught:.1%} of {len(same)}, false {false:.1%} of {len(other)}, "
                f"listed {listed:.1%} against {against:.1%}"
            )


def weights_for(table, with_signals):
    uses = (Use.BOTH, Use.DRIFT if table.question is Question.DRIFT else Use.FIRST_LOOK)
    columns = [at for at, signal in enumerate(SIGNALS.values()) if signal.use in uses and np.ptp(table.signals[:, at])]
    odds = table.left_out(columns)
    shift = table.shift(table.best(odds))
    table.report(table.best(odds) + shift)
    for at in columns if with_signals else ():
        worse = table.loss(table.left_out([other for other in columns if other != at])) / table.loss(odds) - 1
        print(f"  without {list(SIGNALS)[at]}, the loss is {worse:+.2%}")
    weights = table.fit(np.ones(len(odds), bool), columns)
    weights[-1] += shift
    found = {table.question: named(weights, SIGNALS, columns)}
    if table.question is Question.CONTRADICTION:
        is_reported = log_odds(weights, table.signals[:, columns], table.topics) >= logit(SUSPECT)
        found[Question.SCREEN] = _screen(table, is_reported, [at for at in columns if IS_QUICK[at]])
    return found


def _screen(table, is_reported, columns):
    """Fits weights that foretell, from the quick signals, which pairs the whole table would report."""
    signals = table.signals[:, columns]
    weights = fit(signals, table.topics, is_reported, np.ones(len(signals)), DIRECTIONS[columns])
    odds = log_odds(weights, signals, table.topics)
    weights[-1] -= (least := np.quantile(odds[is_reported], SCREENED_OUT))
    print(f"the screen passes {np.mean(odds >= least):.0%} of all pairs")
    return named(weights, SIGNALS, columns)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-out", nargs="*", default=[], metavar="SITE")
    parser.add_argument("--signals", action="store_true")
    args = parser.parse_args()
    folders = (file.parent for file in sorted(args.data.glob("*/history.bundle")))
    sources = example_sites() | {folder.name: folder for folder in folders if folder.name not in args.leave_out}
    with ProcessPoolExecutor() as pool:
        sites = dict(zip(sources, pool.map(samples_of, sources.values()), strict=True))
    drift, contradiction = (Table(question, sites) for question in (Question.DRIFT, Question.CONTRADICTION))
    write(SIGNALS.file, weights_for(drift, args.signals) | weights_for(contradiction, args.signals))


if __name__ == "__main__":
    main()
