"""Turns one site's labelled pairs into rows of signals, by the steps that the product takes."""

import random
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.fit.examples import example_builds
from benchmarks.fit.histories import labelled_builds
from constraints.drift.candidate import Candidate, has_old_value
from constraints.drift.judge import EditCase, is_past, is_worth_weighing
from constraints.drift.sorts import EditSort, is_language_switch
from constraints.matcher.pair import Pair
from constraints.matcher.signals import SIGNALS
from constraints.matcher.table import Question, Topic, topic_of
from discovery.audit.rivals import Rivals, can_contradict, in_page_order
from pages.edits.find import find_edits

MOST_STATEMENTS = 150  # of a site that are drawn to find the pairs which differ on purpose
THIS_YEAR = 2027


class Sample(NamedTuple):
    question: Question
    is_same: bool
    is_scored: bool
    # A row for each way in which the product would come to weigh it, the labelled edit's first. None if it never would.
    rows: list[tuple[Topic, list[float]]]
    is_reportable: bool = True  # the product would not set it aside before or after weighing it
    stands_for: float = 0  # of a pair drawn from an unedited site: the pairs like it for each page of the site


def samples_of(source: Path | str) -> list[Sample]:
    """Makes the samples of one site, from the folder of its history or the text of an example."""
    samples, old = [], None
    edits_between = cache(lambda before, after: find_edits(before.page, after.page))
    for old, new, labelled in labelled_builds(source) if isinstance(source, Path) else example_builds(source):
        changed = [
            (old.versions[url], now) for url, now in new.versions.items() if old.versions.get(url, now) is not now
        ]
        edits = [edit for versions in changed for edit in edits_between(*versions) if not is_language_switch(edit)]
        cases = [EditCase([edit]) for edit in edits]
        for each in labelled:
            pairs = sorted(_drift_pairs(each, cases, new), key=lambda pair: not each.is_edit(pair.edit))[:6]
            current = [pair for pair in pairs if not is_past(pair.other, pair.edit, THIS_YEAR)]
            rows = [_row(pair) for pair in current or pairs]
            samples.append(Sample(Question.DRIFT, each.is_stale, each.is_scored, rows, bool(current)))
            if (each.is_stale and any(map(str.isdigit, each.old))) or (pairs and each.is_stale and pairs[0].one.value):
                samples.append(_contradiction(each, pairs, new))
    return samples + (_differences_on_purpose(old) if old else [])


def _drift_pairs(labelled, cases, build):
    version, edits = build.versions[labelled.url], [case.edit for case in cases]
    values = [row.statement for row in version.table.rows if labelled.is_place(row.statement)]
    for edit, sort in ((case.edit, case.sort) for case in cases):
        if sort is EditSort.VALUE:
            found = [statement for statement in values if has_old_value(statement, edit)]
        else:
            found = Candidate.of(version.page).repeating(edit.was) if sort not in (EditSort.ITEM, EditSort.LINK) else []
        for statement in filter(labelled.is_place, found):
            case = EditCase([edit], len({each.was.live for each in edits if each.fact == edit.fact}))
            if is_worth_weighing(case, statement):
                yield Pair(edit.was, statement, build, edit, case.repeats)


def _contradiction(labelled, pairs, build):
    """Makes a sample of the stale place against the edited one, as a first look would see them."""
    sides = [(pair.edit.now, pair.other) for pair in pairs if pair.edit.now.value and pair.other.value]
    met = [
        (now, other)
        for now, other in sides
        if any(
            (rival.url, rival.spot) == (b.url, b.spot) or (rival.digest and rival.digest == b.digest)
            for a, b in ((now, other), (other, now))
            if can_contradict(a)
            for _, rival in Rivals(build).of(a)
        )
    ]
    chosen = [Pair(*in_page_order(*each), build) for each in met]
    return Sample(Question.CONTRADICTION, True, labelled.is_scored, list(map(_row, chosen)))


def _differences_on_purpose(build):
    """Makes samples of the rivals on a site that nobody has just edited, nearly all of which are two facts."""
    distinct = {row.statement.digest or id(row): row.statement for v in build.versions.values() for row in v.table.rows}
    statements = list(filter(can_contradict, distinct.values()))
    drawn = random.Random(0).sample(statements, min(len(statements), MOST_STATEMENTS))
    rivals = Rivals(build)
    sides = (in_page_order(statement, rival) for statement in drawn for _, rival in rivals.of(statement))
    pairs = [Pair(*each, build) for each in {tuple((s.url, s.spot) for s in each): each for each in sides}.values()]
    share = len(statements) / max(len(drawn), 1) / len(build.versions)
    return [Sample(Question.CONTRADICTION, False, False, [_row(pair)], True, share) for pair in pairs]


def _row(pair):
    return topic_of(pair.one, pair.other), [float(signal.measure(pair)) for signal in SIGNALS.values()]
