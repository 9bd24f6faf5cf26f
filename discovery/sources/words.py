"""Compares a page with the cells of a source that hold words, such as a person's name, a room or an address."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from discovery.sources.cells import CellIndex, SourceCell, clues_of
from discovery.sources.matching import CellMatch, Known, match_at
from discovery.sources.stated import GOOD_FIT, LEAST_FIT, StatedText
from pages.context import LONGEST_LABEL, context_of
from pages.page import Mention, Page
from pages.phrases import Phrase
from pages.statements import Force, statement_at
from pages.terms import meanings_of
from pages.vocabulary import is_name, is_placeholder, telling, topic_words, usual_form
from pages.words import fold, words

# These probabilities are set, not fitted, since they only rank four cases against the thresholds.
AGREED_BEFORE = 0.95  # the place stated the cell until one of the two changed
OLD_WORDS = 0.85  # it has the cell's old words, and the row's name near them
OTHER_WORDS = 0.75  # it has other words under the cell's own header, and the row's name near them
NAMED_AT_ALL = 0.4  # it has the old words, or the header, and nothing says that it is about the row

_FIELD = re.compile(r"([^:：]{1,40})[:：]\s*")
_ANY_HEADER = "value details information answer wert angabe valeur valor 内容 詳細"  # the row says what such a cell is


def compare_words(
    page: Page, index: CellIndex, formers: Mapping[str, Sequence[str]], known: Known
) -> Iterator[CellMatch]:
    """Matches a page with the cells of words. `formers` and `known` are as for the cells of values."""
    on_page = frozenset[str]().union(*(clues_of(passage.live, page.language) for passage in page.passages))
    cells = [cell for row in sorted(index.rows_with(dict.fromkeys(on_page, 1))) for cell in index.cells_of(row)]
    named = [cell for cell in cells if not cell.values and not on_page.isdisjoint(cell.weights)]
    changed = [cell for key in formers if (cell := index.cell(key)) and not cell.values]
    found: list[CellMatch] = []
    for said, texts in _mentions(page, dict.fromkeys((*named, *changed)), index.language, formers):
        cell = max(texts, key=lambda cell: (said.fit(cell), texts[cell] == cell.text))
        if texts[cell] != cell.text:
            found += _with_old_words(said, cell, texts[cell], index, _earlier(said, cell, known))
        elif said.fit(cell) >= LEAST_FIT:
            found.append(match_at(said, cell, 1, is_equal=True))
    stated = {each.cell for each in found}
    yield from found
    yield from _fields(page, named, stated, known)


def _mentions(
    page: Page, cells: Collection[SourceCell], language: str, formers: Mapping[str, Sequence[str]]
) -> Iterator[tuple[StatedText, dict[SourceCell, str]]]:
    """Yields each place that has the present or former text of some cells, with the text of each."""
    holders: dict[str, list[SourceCell]] = defaultdict(list)
    for cell in cells:
        for text in (cell.text, *formers.get(cell.key, ())):
            holders[text].append(cell)
    places: dict[Mention, dict[SourceCell, str]] = defaultdict(dict)
    for text in sorted(holders, key=len, reverse=True):
        for passage, (start, end) in Phrase(text, language).find(page):
            # "Town Hall" is not mentioned by "Town Hall Annex".
            around = (span for other, span in places if other is passage and span != (start, end))
            if not any(left <= start and end <= right for left, right in around):
                places[Mention(passage, (start, end))] |= dict.fromkeys(holders[text], text)
    for mention, texts in places.items():
        if (statement := statement_at(mention)).force is Force.CURRENT:
            yield StatedText(statement), texts


def _with_old_words(said: StatedText, cell: SourceCell, old: str, index: CellIndex, earlier: float) -> list[CellMatch]:
    """Judges a place with a cell's old words. Those that another row still has are no sign of anything."""
    if earlier or said.fit(cell) >= GOOD_FIT:
        return [match_at(said, cell, max(earlier, OLD_WORDS))]
    if not _is_distinct(old) or index.has_text(old):
        return []
    # A row that is only called "Address" is the organisation's one address, whatever stands near it.
    return [match_at(said, cell, NAMED_AT_ALL if telling(cell.weights) else OLD_WORDS)]


def _fields(page: Page, cells: list[SourceCell], stated: set[SourceCell], known: Known) -> Iterator[CellMatch]:
    """Finds the places that give other words under a cell's own header, as "Tutor: …" or a table's column does."""
    by_field = defaultdict(list)
    for cell in cells:
        by_field[_plain(cell.name if meanings_of(cell.header) <= meanings_of(_ANY_HEADER) else cell.header)].append(
            cell
        )
    for passage in page.passages if set(cells) - stated else ():
        if len(passage.live) > LONGEST_LABEL:
            continue
        field, context = _FIELD.match(passage.live), context_of(passage)
        labels, start = ((field[1],), field.end()) if field else ((context.label, context.column), 0)
        text = passage.live[start:].rstrip(". ")
        if not (rivals := [cell for label in labels for cell in by_field.get(_plain(label), ())]):
            continue
        said = StatedText(statement_at(Mention(passage, (start, start + len(text)))))
        cell = max(rivals, key=said.fit)
        if cell in stated or said.statement.force is not Force.CURRENT or said.fit(cell) < GOOD_FIT:
            continue
        if _is_alike(text, cell.text):
            yield match_at(said, cell, 1, is_equal=True)
        elif text and (earlier := _earlier(said, cell, known)):
            yield match_at(said, cell, earlier)
        elif _is_distinct(text) and _is_distinct(cell.text) and not is_placeholder(text):
            is_alone = all(said.fit(other) < said.fit(cell) for other in rivals if other is not cell)
            yield match_at(said, cell, OTHER_WORDS if telling(cell.weights) and is_alone else NAMED_AT_ALL)


def _earlier(said: StatedText, cell: SourceCell, known: Known) -> float:
    """Gives the probability that follows from what the place was the last time, which is 0 if it was nothing."""
    probability = known.get((cell.key, said.wording), 0)
    return AGREED_BEFORE if probability is None else probability


def _plain(label: str) -> str:
    return fold(label).strip(" :")


def _is_distinct(text: str) -> bool:
    """Says whether a text is a name or an address, and no everyday word."""
    return is_name(text) or any(map(str.isdigit, text))


def _is_alike(one: str, other: str) -> bool:
    """Says whether two texts may name one thing, as "A. Lee", "Ann Lee" and "Dr Ann Lee" do."""

    def is_within(short: list[str], long: list[str]) -> bool:
        return bool(short) and all(w in long or (w.isalpha() and w in (each[0] for each in long)) for w in short)

    def telling_words(text: str) -> list[str]:
        usual = map(usual_form, words(text))
        return [word for word in usual if len(word) == 1 or word.isdigit() or topic_words(word)]

    mine, theirs = telling_words(one), telling_words(other)
    return is_within(mine, theirs) or is_within(theirs, mine)
