"""The table of signals: named, measurable clues that two statements are one fact, or that they are two.

To add one, write a function under `@signal`, and run `make fit`. It stays only if it helps on the sites left out.
"""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from math import log2
from typing import NamedTuple
from urllib.parse import urlsplit

from rapidfuzz import fuzz

from constraints.drift.sorts import TYPO_DISTANCE, is_slip, keeps_part_of_name
from constraints.matcher.pair import (
    Pair,
    count_values,
    in_any_language,
    is_deadline,
    likeness,
    overlap,
    same_passage,
    same_sentence,
    share,
    worth,
)
from pages.archive import years_in
from pages.context import Region
from pages.keys import label_key, value_keys
from pages.statement_table import StatementTable
from pages.statements import CONTACTS, Force, Statement
from pages.targets import target_at
from pages.terms import meanings_in, terms_of, values_of
from pages.values import Value, ValueKind
from pages.vocabulary import DEADLINE, DUE, INCIDENTAL, NEXT, PERIOD, is_unspaced, meanings, size_of, telling

MANY = 32  # statements on the site, past which more say nothing new
MOST_RIVALS = 10  # statements of a page that are tried in a statement's place
FEWEST_COPIED = 4  # neighbouring values that agree in a table that was copied
OPPOSITE_ENDS = -2  # what `same_range` gives for the start of one range and the end of another
NEAR = 60  # characters on each side of a value in which a number, year or day qualifies it

_DIGITS = re.compile(r"\d+")


class Direction(IntEnum):
    """The sign that a signal's weights must have, so that chance in the data cannot turn a clue round."""

    FOR = 1
    AGAINST = -1
    EITHER = 0


Measure = Callable[[Pair], float]


class Signal(NamedTuple):
    measure: Measure
    direction: Direction
    is_quick: bool  # it is among the few by which the audit turns most pairs down
    is_for_drift: bool  # False if it helps only where there is no edit to go by


FOR, AGAINST, EITHER = Direction
SIGNALS: dict[str, Signal] = {}


def signal(direction: Direction, *, is_quick: bool = False, is_for_drift: bool = True) -> Callable[[Measure], Measure]:
    def register(measure: Measure) -> Measure:
        SIGNALS[measure.__name__] = Signal(measure, direction, is_quick, is_for_drift)
        return measure

    return register


# The value.


@signal(FOR, is_quick=True)
def specific(pair: Pair) -> float:
    """How unlikely the value is to come up twice by chance: a phone number more than a day, a day more than a 5."""
    return min(_specificity(pair.one), _specificity(pair.other))


@signal(FOR, is_quick=True, is_for_drift=False)
def scarce_kind(pair: Pair) -> float:
    """The site states so few values of this kind that little in common is enough."""
    if not (pair.one.value and any(a.label_words & (b.near_words | b.subject_words) for a, b in pair.both_ways)):
        return 0
    return 2 / max(_label_uses(pair, ""), 2)


@signal(AGAINST, is_quick=True)
def bare_number(pair: Pair) -> float:
    """A number with no unit, and no noun beside it that the other has too."""
    values = [each.value for each in (pair.one, pair.other) if each.value]
    sides = zip(pair.one.beside(1), pair.other.beside(1), strict=True)
    has_noun = any(meanings_in(mine) & meanings_in(theirs) for mine, theirs in sides)
    return any(value.kind is ValueKind.NUMBER and not value.unit for value in values) and not has_noun


@signal(FOR)
def same_period(pair: Pair) -> float:
    """Both are by the month or by the year, or else only one is."""
    mine, theirs = (
        {term.key.rstrip("sly") for side in each.sentence for term in side[:3] if PERIOD in meanings_in([term])}
        for each in (pair.one, pair.other)
    )
    return 1 if mine & theirs else -bool(mine or theirs)


@signal(FOR, is_quick=True)
def close_values(pair: Pair) -> float:
    """A fact that was brought up to date is seldom far from what it was."""
    one, other = pair.one.value, pair.other.value
    if pair.edit or not (one and other):
        return 0
    if one.amount is not None and other.amount is not None:
        smaller, larger = sorted((abs(one.amount), abs(other.amount)))
        return min(2 * float(smaller / larger), 1) if larger else 1
    if one.kind is ValueKind.DATE:
        return abs((one.month or 0) - (other.month or 0)) <= 1 and len({one.year, other.year} - {None}) < 2
    return abs((one.hour or 0) - (other.hour or 0)) <= 2 and one.digits[:3] == other.digits[:3]


@signal(AGAINST)
def established_values(pair: Pair) -> float:
    """Each of two different values is stated several times, as two facts would be."""
    return 0 if pair.edit else log2(max(min(_holders(pair, pair.one), _holders(pair, pair.other)), 1))


@signal(FOR)
def usual_value(pair: Pair) -> float:
    return 0 if pair.edit else log2(max(_holders(pair, pair.one), _holders(pair, pair.other), 1))


@signal(FOR)
def same_unit(pair: Pair) -> float:
    """Both amounts state a unit, or else only one does."""
    units = [bool(each.value.unit) for each in (pair.one, pair.other) if each.value and each.value.amount is not None]
    return 0 if not any(units) else 1 if all(units) else -1


@signal(FOR)
def street_address(pair: Pair) -> float:
    """A name with a number in it is one place's, whatever is said about it."""
    terms = pair.one.terms
    return len(terms) > 1 and pair.one.is_name and any(term.value and not term.value.is_year for term in terms)


@signal(FOR)
def only_value_of_label(pair: Pair) -> float:
    """The labels share a word, and no third value on the site has it."""
    words = (
        sorted(frozenset().union(*(a.label_words & b.near_words for a, b in pair.both_ways))) if pair.one.value else []
    )
    return any(count_values(pair.corpus, (frozenset({label_key(pair.one, word)}),), MANY) <= 2 for word in words[:4])


# The label.


@signal(FOR, is_quick=True)
def shared_label(pair: Pair) -> float:
    return min(worth(pair.one.label_words & pair.other.label_words), 4)


@signal(FOR)
def rare_label(pair: Pair) -> float:
    """Words of one's label stand by the other, and few of the site's labels have them."""
    words = frozenset().union(*(a.label_words & (b.near_words | b.subject_words) for a, b in pair.both_ways))
    return min(sum((1 - is_unspaced(word) / 2) / log2(2 + _label_uses(pair, word)) for word in words), 2)


@signal(FOR, is_quick=True)
def label_covered(pair: Pair) -> float:
    """The share of one's label that stands anywhere near the other."""
    return max(share(a.label_words, b.all_words) for a, b in pair.both_ways)


@signal(FOR, is_quick=True)
def labels_covered(pair: Pair) -> float:
    return min(share(a.label_words, b.near_words | b.subject_words) for a, b in pair.both_ways)


@signal(FOR)
def rare_phrase(pair: Pair) -> float:
    """The labels share several telling words, which hardly any other label on the site has together."""
    return size_of(telling(pair.one.label_words & pair.other.label_words)) >= 2 and field_on_site(pair) < 1


@signal(FOR)
def nearest_word(pair: Pair) -> float:
    """The telling word next to one is in the other's label or heading."""
    found = 0
    for one, other in pair.both_ways:
        words = (telling(meanings_in([term])) for side in one.clause for term in side[:4])
        found += bool(next(filter(None, words), telling(one.label_words)) & (other.label_words | other.heading_words))
    return found


@signal(AGAINST)
def other_step(pair: Pair) -> float:
    """Two deadlines are for different steps, such as submission and notification."""
    return all(is_deadline(a) and (telling(a.label_words) & DUE) - b.label_words for a, b in pair.both_ways)


@signal(EITHER)
def unlabelled(pair: Pair) -> float:
    """So many of the two have no telling word in their own clause, and so none that could differ."""
    return sum(not telling(each.clause_words) for each in (pair.one, pair.other))


@signal(AGAINST)
def short_labels_exclude(pair: Pair) -> float:
    """Each is named in a few words, of which the other lacks one, as with "Blue mug" and "Red mug"."""
    are_short = all(size_of(telling(each.label_words)) <= 4 for each in (pair.one, pair.other))
    return are_short and not (_is_sentence(pair.one) or _is_sentence(pair.other)) and sentences_differ(pair)


@signal(AGAINST, is_quick=True)
def sentences_differ(pair: Pair) -> float:
    """Each has a telling word that the other lacks."""
    return all(telling(_lacking(a, b)) for a, b in pair.both_ways)


@signal(AGAINST)
def one_word_swapped(pair: Pair) -> float:
    """The labels are the same but for a word or two in each, which is how siblings are named."""
    mine, theirs = pair.one.label_words, pair.other.label_words
    return bool(mine & theirs) and all(
        0 < size_of(telling(_lacking(a, b))) == size_of(a.label_words - b.label_words) <= 1.5 for a, b in pair.both_ways
    )


@signal(AGAINST)
def labels_exclude(pair: Pair) -> float:
    """Each label has words that the other lacks, and that the site uses in labels elsewhere."""
    return min(*(_labels_lacking(pair, a, b) for a, b in pair.both_ways), 2)


@signal(AGAINST)
def label_lacking(pair: Pair) -> float:
    return min(max(_labels_lacking(pair, a, b) for a, b in pair.both_ways), 3)


@signal(AGAINST)
def field_on_page(pair: Pair) -> float:
    """A page has several values under the same label, as in a timetable."""
    counts = (
        len({row.key for row in page.labelled_like(own) if overlap(row.label_words, own.label_words) >= 0.75})
        for own, page in zip((pair.one, pair.other), pair.pages, strict=True)
        if own.value
    )
    return log2(1 + max(counts, default=0))


@signal(AGAINST)
def field_on_site(pair: Pair) -> float:
    """The site has many values under the words that both labels share, as with each course's fee."""
    shared = sorted(pair.one.label_words & pair.other.label_words) if pair.one.value else []
    values = count_values(pair.corpus, tuple(frozenset({label_key(pair.one, word)}) for word in shared[:12]), MANY)
    return log2(max(values, 2) / 2)


# The wording.


@signal(FOR)
def word_for_word(pair: Pair) -> float:
    return any(pair.one.sentence) and same_passage(pair.one, pair.other)


@signal(FOR, is_quick=True, is_for_drift=False)
def said_twice(pair: Pair) -> float:
    """One page says it in two whole sentences, which give the only values that the site has under a telling word."""
    is_shared = pair.one.url == pair.other.url and telling(pair.one.label_words & pair.other.label_words)
    return bool(is_shared) and _is_sentence(pair.one) and _is_sentence(pair.other) and only_value_of_label(pair)


@signal(FOR)
def one_fact_many_times(pair: Pair) -> float:
    """The labels are alike, the site has no third value under them, and many places repeat this one."""
    is_only = pair.likeness >= 0.3 and not field_on_site(pair)
    return is_only * log2(max(_holders(pair, pair.other), 2) / 2)


@signal(AGAINST)
def filled_in_by_template(pair: Pair) -> float:
    """The same wording in the same markup is about two subjects, and a third page has a value of its own in it."""
    is_template = pair.one.context.markup == pair.other.context.markup and same_sentence(pair.one, pair.other)
    return is_template and _on_two_pages(pair) and _subjects_exclude(pair) and field_on_site(pair) > 0


@signal(AGAINST)
def strangers(pair: Pair) -> float:
    """Each says what it is about, and neither has a telling word of the other's anywhere near."""
    return all(
        (own := telling(a.label_words)) and own.isdisjoint(b.near_words | b.subject_words) for a, b in pair.both_ways
    )


@signal(FOR, is_quick=True)
def own_metadata(pair: Pair) -> float:
    """One is in the title, description or structured data of the other's page, and repeats its label."""
    hidden = [
        s.context.region is Region.METADATA or s.context.markup.startswith("title") for s in (pair.one, pair.other)
    ]
    return pair.one.url == pair.other.url and hidden[0] != hidden[1] and shared_label(pair)


# The subject.


@signal(FOR)
def subject_in_label(pair: Pair) -> float:
    """One's label names the heading or page of the other."""
    return min(max(size_of(telling(a.subject_words) & b.label_words) for a, b in pair.both_ways), 2)


@signal(FOR)
def page_named(pair: Pair) -> float:
    return max(share(a.page_words - b.page_words, b.near_words | b.heading_words) for a, b in pair.both_ways)


@signal(AGAINST)
def headings_exclude(pair: Pair) -> float:
    return all(telling(a.heading_words) - b.all_words for a, b in pair.both_ways)


@signal(AGAINST, is_quick=True)
def same_label_other_subject(pair: Pair) -> float:
    """The same words under two titles, as in the calls for tutorials and for workshops."""
    return pair.one.label_words == pair.other.label_words and _subjects_exclude(pair)


@signal(FOR)
def counted_alike(pair: Pair) -> float:
    """Two numbers count the same thing, perhaps with a word between."""
    mine, theirs = (telling(meanings_in(each.clause[1][:3])) for each in (pair.one, pair.other))
    return bool(pair.one.value and pair.one.value.kind is ValueKind.NUMBER and mine & theirs)


@signal(EITHER)
def like_titles(pair: Pair) -> float:
    mine, theirs = pair.one.context.title, pair.other.context.title
    return fuzz.ratio(mine, theirs) / 100 if mine and _on_two_pages(pair) else 0


@signal(AGAINST, is_quick=True)
def parallel_pages(pair: Pair) -> float:
    """Both fill one slot of a template, on two pages of one folder."""
    mine, theirs = (urlsplit(each.url).path.rstrip("/").rpartition("/")[0] for each in (pair.one, pair.other))
    return _on_two_pages(pair) and mine == theirs != "" and pair.one.context.markup == pair.other.context.markup


@signal(AGAINST)
def sister_sections(pair: Pair) -> float:
    """The pages have the same name in two folders that are not languages, as each programme has its "apply"."""
    (folder, _, name), (other_folder, _, other_name) = (s.url.rpartition("/") for s in (pair.one, pair.other))
    return _on_two_pages(pair) and name == other_name and folder != other_folder and not translation(pair)


@signal(EITHER, is_quick=True)
def same_page(pair: Pair) -> float:
    """Both are in the text of one page, whose author will have seen them together."""
    return pair.one.url == pair.other.url and not own_metadata(pair)


@signal(AGAINST, is_quick=True)
def same_list(pair: Pair) -> float:
    """Both are entries of one list or table."""
    markup = pair.one.context.markup
    return pair.one.url == pair.other.url and markup == pair.other.context.markup and not markup.startswith("p ")


@signal(FOR, is_quick=True)
def translation(pair: Pair) -> float:
    return pair.one.url != pair.other.url and in_any_language(pair.one.url) == in_any_language(pair.other.url)


@signal(FOR)
def card_of_page(pair: Pair) -> float:
    return _on_two_pages(pair) and any(target_at(b.url) in a.context.links for a, b in pair.both_ways)


@signal(AGAINST, is_quick=True)
def other_links(pair: Pair) -> float:
    """Each stands beside links, and they lead to different things."""
    mine, theirs = pair.one.context.links, pair.other.context.links
    return bool(mine and theirs) and set(mine).isdisjoint(theirs)


@signal(FOR)
def numbered_alike(pair: Pair) -> float:
    mine, theirs = _numbered(pair.one), _numbered(pair.other)
    return any(mine[word] & theirs[word] for word in mine.keys() & theirs.keys())


@signal(AGAINST)
def numbered_apart(pair: Pair) -> float:
    """One is about "Lab 2" and the other about "Lab 3"."""
    mine, theirs = _numbered(pair.one), _numbered(pair.other)
    return any(mine[word].isdisjoint(theirs[word]) for word in mine.keys() & theirs.keys())


@signal(AGAINST)
def other_year(pair: Pair) -> float:
    mine, theirs = _years(pair.one) | _years(pair.now), _years(pair.other)
    return (bool(mine and theirs) and mine.isdisjoint(theirs)) or pair.one.edition != pair.other.edition


@signal(AGAINST)
def dated_record(pair: Pair) -> float:
    return pair.other.force is Force.PAST


# The company that a value keeps.


@signal(FOR)
def company_agrees(pair: Pair) -> float:
    return min(len({value.key for value in _company(pair.one)} & {value.key for value in _company(pair.other)}), 3)


@signal(AGAINST)
def company_differs(pair: Pair) -> float:
    """Both rows have another value of some kind, and never the same one."""
    mine, theirs = _company(pair.one), _company(pair.other)
    agreeing = {value.kind for value in mine if any(value.key == other.key for other in theirs)}
    return min(len(({value.kind for value in mine} & {value.kind for value in theirs}) - agreeing), 2)


@signal(FOR)
def same_range(pair: Pair) -> float:
    """Both are an end of a range: with the same other end, with another, or at opposite ends."""
    mine, theirs = _other_end(pair.one), _other_end(pair.other)
    return 0 if not (mine and theirs) else 1 if mine == theirs else -1 if mine[0] == theirs[0] else OPPOSITE_ENDS


@signal(AGAINST)
def in_each_others_company(pair: Pair) -> float:
    """One stands beside the other's value, so whoever wrote it knew of both."""
    return not pair.edit and any(b.value and b.value.key == v.key for a, b in pair.both_ways for v in a.company)


@signal(FOR)
def same_day(pair: Pair) -> float:
    """Two times, rooms or names are given for the same date or weekday, or for different ones."""
    if pair.one.value and pair.one.value.kind in (ValueKind.DATE, ValueKind.WEEKDAY):
        return 0
    mine, theirs = _days(pair.one), _days(pair.other)
    return 1 if mine & theirs else -bool({kind for kind, _ in mine} & {kind for kind, _ in theirs})


@signal(AGAINST)
def hour_of_deadline(pair: Pair) -> float:
    """Every deadline falls at the same hour, and each has its own."""
    is_time = pair.one.value and pair.one.value.kind is ValueKind.TIME
    return bool(is_time) and DEADLINE in pair.one.all_words and any(v.kind is ValueKind.DATE for v in pair.one.company)


@signal(FOR)
def parallel_values(pair: Pair) -> float:
    """The values before and after the two are the same, as in two lists of dates, in whatever language."""
    if pair.one.url == pair.other.url:
        return 0
    own = {each.value.key for each in (pair.one, pair.other) if each.value}
    mine, theirs = ({row.key for row in rows} for rows in pair.neighbours)
    return len(mine & theirs - own)


@signal(FOR)
def copied_table(pair: Pair) -> float:
    """The two have one label, and so have the values around them, each with the same value on both pages."""
    if not _on_two_pages(pair) or pair.one.label_words != pair.other.label_words:
        return 0
    mine, theirs = ({(row.key, row.label_words) for row in rows} for rows in pair.neighbours)
    return len(mine & theirs) >= max(FEWEST_COPIED, len(mine) - 1) and not numbered_apart(pair)


@signal(AGAINST)
def parallel_differences(pair: Pair) -> float:
    """The labels around one stand by the other too, with other values, as in a like list about something else."""
    if pair.one.url == pair.other.url:
        return 0
    (mine, theirs), found = pair.neighbours, 0
    for row in mine:
        if row.key not in pair.pages[1].keys and row.label_words != pair.now.label_words:
            found += any(
                each.family == row.family and overlap(each.label_words, row.label_words) >= 0.5 for each in theirs
            )
    return min(found, 3)


# Other statements of the two pages.


@signal(AGAINST, is_quick=True)
def crowded_page(pair: Pair) -> float:
    """The other page has so many values of this kind that one may match by chance."""
    counts = [
        len(page.of_family(each.value))
        for each, page in zip((pair.one, pair.other), pair.pages, strict=True)
        if each.value
    ]
    return log2(1 + (counts[-1] if pair.edit else min(counts))) if counts else 0


@signal(AGAINST)
def value_on_first_page(pair: Pair) -> float:
    """The first page has the other's value too, where someone who saw both left it."""
    return min(len(_repeats(pair.pages[0], pair.other)), 3)


@signal(AGAINST)
def partner_on_first_page(pair: Pair) -> float:
    """And there it fits the other statement better."""
    fits = [likeness(each, pair.other) for each in _repeats(pair.pages[0], pair.other)]
    return max(fits) - pair.likeness + 1 if fits else 0


@signal(AGAINST)
def partner_on_other_page(pair: Pair) -> float:
    """The other page has the first one's present value already, in a place that fits it."""
    return max((1 + likeness(each, pair.one) for each in _repeats(pair.pages[1], pair.now)), default=0)


# The edit.


@signal(FOR)
def repeated_edit(pair: Pair) -> float:
    """The same change was made in several passages, so it was meant to be made everywhere."""
    return min(pair.repeats, 3) - 1


@signal(AGAINST)
def words_lost(pair: Pair) -> float:
    """What the value was about went with it, as when one entry gives way to another."""
    return min(size_of(pair.edit.lost), 4) if pair.edit else 0


@signal(AGAINST)
def about_what_left(pair: Pair) -> float:
    if not pair.edit:
        return 0
    is_unlinked = not pair.edit.unlinked.isdisjoint((*pair.other.context.links, target_at(pair.other.url)))
    return min(size_of(pair.edit.lost & pair.other.near_words) + 2 * is_unlinked, 3)


@signal(AGAINST)
def title_changed(pair: Pair) -> float:
    """The edited page or section is now about something else."""
    was, now = pair.one.context, pair.now.context
    return pair.one.text not in (was.title, was.heading) and (was.title, was.heading) != (now.title, now.heading)


@signal(AGAINST)
def next_in_series(pair: Pair) -> float:
    return NEXT in pair.one.label_words - pair.other.all_words


@signal(FOR)
def renamed(pair: Pair) -> float:
    """A name was respelt or changed in part, so it is the same thing's wherever it stands."""
    if not pair.edit or pair.one.value or not pair.one.is_name:
        return 0
    return 2 if is_slip(pair.edit, TYPO_DISTANCE) else keeps_part_of_name(pair.edit)


def _specificity(statement: Statement) -> float:
    if not (value := statement.value):
        return min(worth(meanings_in(statement.terms)) + sum(bool(term.value) for term in statement.terms), 4)
    if value.kind in CONTACTS:
        return 5
    if value.kind is ValueKind.DATE:
        return 3 + bool(value.year) if value.day else 1.5
    if value.kind is ValueKind.TIME:
        return 1 + bool(value.minute) + bool((value.minute or 0) % 30)
    if value.is_year or value.kind is ValueKind.WEEKDAY:
        return 1
    significant = "".join(_DIGITS.findall(value.key)).strip("0")
    return min(len(significant) / 2 + len(value.key) / 4, 3) + bool(value.unit)


def _holders(pair: Pair, statement: Statement) -> int:
    return len(pair.corpus.statement_ids((value_keys(statement.value),), MANY)) if statement.value else 0


def _is_sentence(statement: Statement) -> bool:
    """A sentence can put one thing in many ways, as a label cannot."""
    return statement.live.endswith((".", "!", "。")) and sum(map(len, statement.sentence)) > 2


def _label_uses(pair: Pair, word: str) -> int:
    return len(pair.corpus.statement_ids((frozenset({label_key(pair.one, word)}),), MANY)) if pair.one.value else 2


def _lacking(statement: Statement, other: Statement) -> frozenset[str]:
    return statement.label_words - other.near_words - other.subject_words - INCIDENTAL


def _labels_lacking(pair: Pair, statement: Statement, other: Statement) -> int:
    return sum(_label_uses(pair, word) > 2 for word in _lacking(statement, other))


def _on_two_pages(pair: Pair) -> bool:
    return pair.one.url != pair.other.url and not (pair.one.framed or pair.other.framed)


def _subjects_exclude(pair: Pair) -> bool:
    return all(telling(a.subject_words) - b.all_words for a, b in pair.both_ways)


def _repeats(page: StatementTable, model: Statement) -> list[Statement]:
    """The other statements of a page that have the model's value. Its metadata repeats itself, and counts once."""
    found = page.stating(model.value)[:MOST_RIVALS] if model.value else []
    is_hidden = model.context.region is Region.METADATA
    others = (
        each for each in found if each.url != model.url or not is_hidden or each.context.region is not Region.METADATA
    )
    return [each for each in others if (each.url, each.spot) != (model.url, model.spot)]


def _qualifiers(statement: Statement) -> tuple[str, ...]:
    """The texts that may say which one is meant, the nearest first."""
    context, (start, end) = statement.context, statement.span
    own = statement.live if len(statement.live) < 4 * NEAR else statement.live[max(start - NEAR, 0) : end + NEAR]
    return own, context.label, context.column, context.companion, context.heading, context.section, context.title


@lru_cache(maxsize=1 << 10)
def _numbered(statement: Statement) -> dict[str, set[str]]:
    """The numbers that follow each word, in the nearest text that has the word."""
    found: dict[str, set[str]] = {}
    for text in _qualifiers(statement):
        own: dict[str, set[str]] = {}
        for word, number in pairwise(terms_of(text, statement.language)):
            is_own = statement.value and number.value and number.value.key == statement.value.key
            if number.value and number.value.kind is ValueKind.NUMBER and not (word.value or is_own):
                for meaning in meanings(word.key):
                    own.setdefault(meaning, set()).add(number.value.key)
        found = own | found
    return found


@lru_cache(maxsize=1 << 10)
def _years(statement: Statement) -> frozenset[int]:
    return frozenset(next(filter(None, map(years_in, (*_qualifiers(statement), statement.edition))), ()))


@lru_cache(maxsize=1 << 10)
def _days(statement: Statement) -> set[tuple[str, object]]:
    for text in _qualifiers(statement):
        values = values_of(text, statement.language)
        days: set[tuple[str, object]] = {("date", value.key) for value in values if value.kind is ValueKind.DATE}
        if days := days | {("weekday", value.weekday) for value in values if value.weekday is not None}:
            return days
    return set()


def _company(statement: Statement) -> list[Value]:
    own = statement.value and statement.value.key
    return [value for value in statement.company[:12] if not value.is_year and value.key != own]


def _other_end(statement: Statement) -> tuple[int, str] | None:
    """On which side the other end of its range is, and that end's key."""
    for side, terms in enumerate(statement.sentence):
        for term in terms[:2]:
            if term.value and statement.value and term.value.kind is statement.value.kind:
                return side, term.value.key
            if term.value or meanings_in([term]):
                break
    return None
