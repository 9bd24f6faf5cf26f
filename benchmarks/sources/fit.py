"""Fits the weights of the signals for sources, and says how they do on the sites that each fold left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.fit.regression import TOPICS, fit, log_odds, named, write
from benchmarks.sources.sheets import LabelledSheet, in_rounds
from constraints.matcher.match import STALE
from constraints.matcher.table import Question, topic_of
from discovery.sources.cells import CellIndex
from discovery.sources.matching import POSSIBLE_FROM, SiteWordings, assign, pairs_on
from discovery.sources.signals import SIGNALS
from discovery.sources.stated import StatedPage
from pages.document import Document
from pages.page import Page
from pages.sheets.formats import SheetSettings
from pages.sheets.tables import read_workbook
from pages.statements import statements_of

EXAMPLES = Path(__file__).with_name("examples.txt")
FOLDS = 6
SEEN_TO_AGREE = 2  # log-odds; the fit sees pairs alone, and such a place must also hold its own against other cells
# These say how much a value counts in each kind of trial, and so set the balance of found and false places.
IMPORTANCE = {"first crawl": 10, "all wrong": 4, "row missing": 10, "edited": 20, "cell changed": 8, "example": 80}


class Trial(NamedTuple):
    """The values of one page, each paired with the cells that it may be about."""

    site: str
    kind: str
    truth: dict  # the text of the cell that each value under trial states, or None
    pairs: list[tuple]  # a value, a cell, and the index of their topic
    signals: list[list[float]]


class Site:
    """The pages of a site as they stand beside one version of its sheet."""

    def __init__(self, pages, index, unchanged=None):
        self.index = index
        self.stated = {path: (unchanged or {}).get(path) or StatedPage(each, index) for path, each in pages.items()}
        usual = defaultdict(lambda: defaultdict(list))
        for path, page in self.stated.items():
            for cell, agreeing in page.agreeing.items():
                for said in agreeing:
                    usual[cell][said.wording].append(path)
        ranked = {cell: sorted(found.items(), key=lambda each: -len(each[1])) for cell, found in usual.items()}
        self.wordings = SiteWordings(lambda cell: [(w, paths[0]) for w, paths in ranked.get(cell, ())], pages.get)

    def known(self, path):
        return {(cell.key, said.wording): None for said in self.stated[path].values for cell in said.agreed}

    def trial(self, name, kind, path, truth, formers=None, known=None):
        """Measures the signals of the statements in `truth`, which has them by their ids, and of their rivals."""
        page = self.stated[path]
        page.linked.clear()
        chosen = {said: truth[id(said.statement)] for said in page.values if id(said.statement) in truth}
        wanted = {*chosen, *(other for said in chosen for other in said.near)}
        pairs = [pair for pair in pairs_on(page, self.wordings, formers or {}, known or {}) if pair.said in wanted]
        paired = [(pair.said, pair.cell, TOPICS.index(topic_of(*[pair.said.statement] * 2))) for pair in pairs]
        unread = {key: text for key, text in truth.items() if text and key not in {id(s.statement) for s in chosen}}
        return Trial(name, kind, chosen | unread, paired, [[s.measure(p) for s in SIGNALS.values()] for p in pairs])


def _read(path, body):
    return statements_of(Page(Document(f"https://example.edu/{path}", body)))


def _index(body, language=""):
    return CellIndex(read_workbook("sheet", body, SheetSettings(language))[0])


def _cells(index):
    return {cell.reference: cell for row in index.rows for cell in index.cells_of(row)}


def _located(old, new, places):
    """Yields each planted place with its statement before and after the planting."""
    blocks = SequenceMatcher(None, *([each.part for each in side] for side in (old, new)), autojunk=False).get_opcodes()
    pairs = zip(old, new, strict=True)
    if len(old) != len(new):
        pairs = (pair for _, a, b, c, d in blocks for pair in zip(old[a:b], new[c:d], strict=False))
    changed = [(was, now) for was, now in pairs if was.part != now.part]
    for place in sorted(places, key=lambda place: place.patch[0]):
        if found := next((pair for pair in changed if pair[1].part == place.wrong), None):
            changed.remove(found)
            yield place, *found


def trials_of(sheet: LabelledSheet) -> Iterator[Trial]:
    """Yields the trials of one site: as it stands, with wrong values, with changed cells, and with rows missing."""
    name, index = sheet.name, _index(sheet.body, sheet.language)
    pages = {path: _read(path, body) for path, body in sheet.pages.items()}
    clean, cells, labelled = Site(pages, index), _cells(index), defaultdict(dict)
    for places in (*in_rounds(sheet.places), sheet.places):
        planted = {path: _read(path, body) for path, body in sheet.planted(places).items()}
        site = Site(pages | planted, index, {path: clean.stated[path] for path in pages.keys() - planted.keys()})
        for path, statements in planted.items():
            found = list(_located(pages[path], statements, [place for place in places if place.page == path]))
            truth = {id(now): cells[place.cell].text for place, _, now in found if place.cell in cells}
            yield site.trial(name, "all wrong" if places is sheet.places else "first crawl", path, truth)
            if places is not sheet.places:
                labelled[path] |= {id(was): place.cell for place, was, _ in found}
                known = clean.known(path)
                wordings = {wording for _, wording in known}
                alike = (each for each in site.stated[path].values if not each.agreed and each.wording in wordings)
                yield site.trial(
                    name, "edited", path, {id(each.statement): None for each in alike} | truth, known=known
                )
    seen = set()
    for path, page in clean.stated.items():
        others = {_as_read(said): said for said in page.values if not said.agreed and _as_read(said) not in seen}
        seen |= others.keys()
        faults = {text for faulty, text in sheet.faults if faulty == path}
        right = (said.statement for said in others.values() if said.statement.part not in faults)
        yield clean.trial(
            name, "first crawl", path, {id(each): None for each in right if id(each) not in labelled[path]}
        )
    yield from _changed_cells(sheet, pages, clean, labelled)
    yield from _missing_rows(sheet, pages, labelled)


def _as_read(said):
    """Gives what is the same for the copies of a passage on several pages, which count once."""
    return said.statement.text, said.statement.span, said.label


def _changed_cells(sheet, pages, clean, labelled):
    before = _cells(clean.index)
    pages = {path: each for path, each in pages.items() if labelled[path]}
    for changed in in_rounds([cell for cell in sheet.changes if cell in before]):
        site = Site(pages, _index(sheet.changed(changed), sheet.language))
        after, seen = _cells(site.index), set()
        formers = {before[cell].key: [before[cell].text] for cell in changed}
        copies = {(path, place.right) for place in sheet.places for path in (place.page, *place.copies)}
        for path, page in site.stated.items():
            truth = {key: after[cell].text for key, cell in labelled[path].items() if cell in changed}
            for said in page.values:
                is_other = labelled[path].get(id(said.statement)) or (path, said.statement.part) not in copies
                is_visible = said.statement.context.region != "metadata" and not said.statement.href  # so, labelled
                if is_other and is_visible and any(said.states(before[cell].values) for cell in changed):
                    if _as_read(said) not in seen:
                        truth.setdefault(id(said.statement), None)
                    seen.add(_as_read(said))
            if truth:
                yield site.trial(sheet.name, "cell changed", path, truth, formers, clean.known(path))


def _missing_rows(sheet, pages, labelled):
    """Takes a third of the rows off the sheet and another third off the pages, so that siblings are left to pair."""
    workbook = read_workbook("sheet", sheet.body, SheetSettings(sheet.language))[0]
    third = {reference: cell.line.position % 3 for reference, cell in _cells(CellIndex(workbook)).items()}
    for gone in range(3):
        tables = [
            each._replace(rows=[r for at, r in enumerate(each.rows) if at % 3 != gone]) for each in workbook.tables
        ]
        thirds = {key: third.get(cell) for found in labelled.values() for key, cell in found.items()}
        kept = {
            path: [s for s in pages[path] if thirds.get(id(s)) != (gone + 1) % 3] for path in labelled if labelled[path]
        }
        site = Site(kept, CellIndex(workbook._replace(tables=tables)))
        for path in kept:
            yield site.trial(
                sheet.name, "row missing", path, {key: None for key in labelled[path] if thirds[key] == gone}
            )


def example_trials() -> Iterator[Trial]:
    for number, line in enumerate(EXAMPLES.read_text("utf-8").splitlines()):
        if line.startswith("="):
            name, index = f"example {number}", _index(line[1:].replace("/", "\n").encode())
        elif not line.startswith("#"):
            reference, part, heading, *paragraphs = line.split("|")
            body = f"<meta charset=utf-8><h1>{heading}</h1><p>{'<p>'.join(paragraphs)}"
            statements, cell = _read("page", body.encode()), _cells(index).get(reference)
            truth = {id(each): cell and cell.text for each in statements if each.part == part}
            yield Site({"page": statements}, index).trial(name, "example", "page", truth)


class Table:
    """The pairs of all trials, as arrays."""

    def __init__(self, trials):
        self.trials = trials
        rows = [(trial, *pair) for trial in trials for pair in trial.pairs]
        self.signals = np.array([row for trial in trials for row in trial.signals], float)
        self.topics = np.array([topic for *_, topic in rows])
        self.is_same = np.array([trial.truth.get(said) == cell.text for trial, said, cell, _ in rows])
        # A pair of equal values is no report, whatever its odds.
        is_counted = np.array([said in trial.truth and cell not in said.equal for trial, said, cell, _ in rows])
        self.importance = is_counted * np.array([IMPORTANCE[trial.kind] for trial, *_ in rows], float)
        sites = list(dict.fromkeys(trial.site for trial in trials))
        self.folds = np.array([sites.index(trial.site) % FOLDS for trial, *_ in rows])

    def fit(self, rows):
        rows = rows & (self.importance > 0)
        directions = [signal.direction for signal in SIGNALS.values()]
        weights = fit(self.signals[rows], self.topics[rows], self.is_same[rows], self.importance[rows], directions)
        weights[list(SIGNALS).index("agreed_before")] += SEEN_TO_AGREE
        return weights

    def left_out(self):
        """Returns each pair's log-odds by weights that were fitted without its site."""
        odds = np.zeros(len(self.folds))
        for own in (self.folds == fold for fold in range(FOLDS)):
            odds[own] = log_odds(self.fit(~own), self.signals[own], self.topics[own])
        return odds

    def verdicts(self, odds):
        """Yields each value under trial with its truth, and the text and probability of the cell that it is given."""
        each_odds = iter(np.exp(odds).tolist())
        for trial in self.trials:
            paired = defaultdict(dict)
            for said, cell, _ in trial.pairs:
                paired[said][cell] = next(each_odds)
            given = {said: found for said, found in assign(paired).items() if found[0] not in said.equal}
            for said, truth in trial.truth.items():
                cell, probability = given.get(said, (None, 0))
                yield trial, said, truth, cell and cell.text, probability

    def report(self, odds):
        counts = defaultdict(Counter)
        for trial, _, truth, given, probability in self.verdicts(odds):
            counts[trial.kind]["wrong"] += bool(truth)
            for name, least in (("listed", POSSIBLE_FROM), ("stale", STALE)):
                counts[trial.kind][name, given == truth] += probability >= least
        for kind, count in counts.items():
            found = (f"{name} {count[name, True]} and {count[name, False]} false" for name in ("stale", "listed"))
            print(f"{kind}: of {count['wrong']} wrong values, {', '.join(found)}")


def fit_weights(sheets: list[LabelledSheet]) -> None:
    table = Table([*(trial for sheet in sheets for trial in trials_of(sheet)), *example_trials()])
    table.report(table.left_out())
    weights = table.fit(np.ones(len(table.folds), bool))
    write(SIGNALS.file, {Question.SOURCE: named(weights, SIGNALS, range(len(SIGNALS)))})
