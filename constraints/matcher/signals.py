"""Defines the signals, which are named, measurable clues that two statements are one fact, or that they are two.

To add one, write a function under `@signal`, and run `make fit`. It stays only if it helps on the sites left out.
"""

import re
from functools import lru_cache
from importlib.resources import files
from itertools import pairwise
from math import log2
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
from constraints.matcher.table import AGAINST, EITHER, FOR, SignalTable, Use
from pages.context import Region
from pages.force import years_in
from pages.keys import label_key, value_keys
from pages.statement_table import StatementTable
from pages.statements import CONTACTS, Force, Statement
from pages.targets import target_at
from pages.terms import meanings_in, meanings_of, terms_of, values_of
from pages.values import Value, ValueKind
from pages.vocabulary import DEADLINE, DUE, INCIDENTAL, NEXT, PERIOD, meanings, says_this, size_of, telling

MANY = 32  # statements on the site, past which more say nothing new
MOST_RIVALS = 10  # statements of a page that are tried in a statement's place
MOST_FIELDS = 40  # statements at the top of a page that are compared with those of another
OPPOSITE_ENDS = -2  # what `same_range` gives for the start of one range and the end of another
NEAR = 60  # characters on each side of a value in which a number, year or day qualifies it

_DIGITS = re.compile(r"\d+")


SIGNALS = SignalTable[Pair](files("constraints.matcher") / "weights.json")
signal = SIGNALS.signal


# The value.


@signal(FOR, is_quick=True)
def specific(pair: Pair) -> float:
    """Measures how unlikely the value is to recur by chance: a phone number more than a day, a day more than a 5."""
    return min(_specificity(pair.one), _specificity(pair.other))


@signal(FOR, use=Use.FIRST_LOOK, is_quick=True)
def scarce_kind(pair: Pair) -> float:
    """Measures how few values of this kind the site states, since with few a little in common is enough."""
    if not (pair.one.value and any(a.label_words & (b.near_words | b.subject_words) for a, b in pair.both_ways)):
        return 0
    if _are_unrelated(pair):
        return 0
    return 2 / max(_label_uses(pair, ""), 2)


@signal(FOR)
def same_period(pair: Pair) -> float:
    """Gives 1 if both values are by the month or the like, and -1 if only one is."""
    mine, theirs = (
        {term.key.rstrip("sly") for side in each.sentence for term in side[:3] if PERIOD in meanings_in([term])}
        for each in (pair.one, pair.other)
    )
    return 1 if mine & theirs else -bool(mine or theirs)


@signal(FOR, is_quick=True)
def close_values(pair: Pair) -> float:
    """Measures how close two different values are, since a fact that is brought up to date seldom moves far."""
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
    """Measures how often the rarer of two different values is stated. Two facts are each stated several times."""
    return 0 if pair.edit else log2(max(min(_holders(pair, pair.one), _holders(pair, pair.other)), 1))


@signal(FOR)
def usual_value(pair: Pair) -> float:
    """Measures how often the commoner of two different values is stated, as a fact that one page missed is."""
    return 0 if pair.edit else log2(max(_holders(pair, pair.one), _holders(pair, pair.other), 1))


@signal(FOR)
def street_address(pair: Pair) -> float:
    """Says whether a name has a house number in it, which makes it one place whatever is said about it."""
    terms = pair.one.terms
    return len(terms) > 1 and pair.one.is_name and any(_is_house_number(term.value) for term in terms)


@signal(AGAINST, use=Use.DRIFT)
def everyday_words(pair: Pair) -> float:
    """Says whether words that are a name on the edited page are no name in the other place."""
    return not pair.one.value and pair.one.is_name and not pair.other.is_name


@signal(FOR)
def only_value_of_label(pair: Pair) -> float:
    """Says whether the labels share a word under which the site has no third value."""
    if not pair.one.value or _are_unrelated(pair):
        return 0
    words = sorted(frozenset().union(*(a.label_words & b.near_words for a, b in pair.both_ways)))
    return any(count_values(pair.corpus, (frozenset({label_key(pair.one, word)}),), MANY) <= 2 for word in words[:4])


@signal(FOR, use=Use.FIRST_LOOK, is_quick=True)
def same_spelling(pair: Pair) -> float:
    """Says whether two values are written alike apart from their digits, as a copy and its original are."""
    if all(each.value and each.value.kind is ValueKind.NUMBER and each.part.isalpha() for each in pair.both_ways[0]):
        return True  # both numbers are in words
    return _DIGITS.sub("0", pair.one.part) == _DIGITS.sub("0", pair.other.part)


# The label.


@signal(FOR, is_quick=True)
def shared_label(pair: Pair) -> float:
    """Counts the words that the two labels share."""
    return min(worth(pair.one.label_words & pair.other.label_words), 4)


@signal(FOR, is_quick=True)
def label_covered(pair: Pair) -> float:
    """Measures the share of a label that is in the other's sentence, row or subject, for the better-covered label."""
    return max(share(a.label_words, b.near_words | b.subject_words) for a, b in pair.both_ways)


@signal(FOR, is_quick=True)
def labels_covered(pair: Pair) -> float:
    """Measures the same share as `label_covered`, for the label that is covered less."""
    return min(share(a.label_words, b.near_words | b.subject_words) for a, b in pair.both_ways)


@signal(FOR, use=Use.FIRST_LOOK)
def rare_phrase(pair: Pair) -> float:
    """Says whether the labels share several telling words or a phrase, which hardly any other label has."""
    if size_of(shared := _shared_telling(pair)) >= 2:
        return _values_under_label(pair) < 4
    return bool(shared and _phrases(pair.one) & _phrases(pair.other)) and _values_under_label(pair) <= 2


@signal(AGAINST)
def other_step(pair: Pair) -> float:
    """Says whether two deadlines are for different steps, such as applying and being notified."""
    return all(is_deadline(a) and (telling(a.label_words) & DUE) - b.label_words for a, b in pair.both_ways)


@signal(AGAINST)
def short_labels_exclude(pair: Pair) -> float:
    """Says whether each label is a few words, of which the other lacks one, as with "Blue mug" and "Red mug"."""
    is_sentence = _is_sentence(pair.one) or _is_sentence(pair.other)
    are_short = all(size_of(telling(each.label_words)) <= 4 for each in (pair.one, pair.other))
    return are_short and not (is_sentence or translation(pair)) and _labels_exclude(pair)


@signal(AGAINST)
def one_word_swapped(pair: Pair) -> float:
    """Says whether the labels are the same but for a word or so in each, which is how siblings are named."""
    mine, theirs = pair.one.label_words, pair.other.label_words
    return bool(mine & theirs) and all(
        0 < size_of(telling(_lacking(a, b))) == size_of(a.label_words - b.label_words) <= 1.5 for a, b in pair.both_ways
    )


@signal(AGAINST)
def alike_but_for_label(pair: Pair) -> float:
    """Says whether two clauses exclude each other although one word leads to both values, as in "Yoga starts at"."""
    sides = zip(pair.one.sentence, pair.other.sentence, strict=True)
    is_alike = any(mine and theirs and mine[0].key == theirs[0].key for mine, theirs in sides)
    own_words = (telling(a.clause_words & _lacking(a, b)) for a, b in pair.both_ways)
    return is_alike and all(own_words) and not translation(pair)


@signal(AGAINST)
def label_lacking(pair: Pair) -> float:
    """Counts the words of one label that the other lacks, and that the site uses in labels elsewhere."""
    return min(max(sum(_label_uses(pair, word) > 2 for word in _lacking(a, b)) for a, b in pair.both_ways), 3)


@signal(AGAINST, use=Use.DRIFT)
def one_is_due(pair: Pair) -> float:
    """Says whether only one of the labels speaks of something that falls due."""
    return DUE.isdisjoint(pair.one.label_words) != DUE.isdisjoint(pair.other.label_words)


@signal(FOR, use=Use.DRIFT)
def bare_heading(pair: Pair) -> float:
    """Says whether one value is a heading by itself, as a day of a programme is, and so has no label to differ."""
    return any(each.context.is_heading and not telling(each.clause_words) for each in (pair.one, pair.other))


@signal(FOR, use=Use.DRIFT)
def companion_named(pair: Pair) -> float:
    """Says whether most of the short line beside one statement, such as a name on a card, stands near the other."""
    companions = ((meanings_of(a.context.companion, a.language), b) for a, b in pair.both_ways)
    return pair.one.url != pair.other.url and any(telling(c) and share(c, b.all_words) > 0.7 for c, b in companions)


# The wording.


@signal(EITHER, use=Use.DRIFT)
def in_sentences(pair: Pair) -> float:
    """Counts the statements that are in whole sentences, where a few words in common say more than in labels."""
    return _is_sentence(pair.one) + _is_sentence(pair.other) if label_covered(pair) and not strangers(pair) else 0


@signal(FOR, use=Use.DRIFT)
def word_for_word(pair: Pair) -> float:
    """Says whether the two passages are the same apart from the value."""
    return any(pair.one.sentence) and same_passage(pair.one, pair.other)


@signal(FOR, use=Use.DRIFT)
def copied_sentence(pair: Pair) -> float:
    """Says whether two pages have one sentence that names its own fact, for which the site has no third value."""
    is_copy = pair.one.url != pair.other.url and same_sentence(pair.one, pair.other) and not _says_this(pair.one)
    return is_copy and bool(telling(pair.one.clause_words)) and only_value_of_label(pair)


@signal(AGAINST)
def about_own_page(pair: Pair) -> float:
    """Says whether both point to the subject of their own page, as "This course costs" does."""
    return pair.one.url != pair.other.url and _says_this(pair.one) and _says_this(pair.other)


@signal(FOR, use=Use.FIRST_LOOK, is_quick=True)
def said_twice(pair: Pair) -> float:
    """Says whether two sentences of one page give the only values that the site has under a telling word."""
    is_shared = pair.one.url == pair.other.url and _shared_telling(pair)
    return bool(is_shared) and _is_sentence(pair.one) and _is_sentence(pair.other) and only_value_of_label(pair)


@signal(AGAINST)
def strangers(pair: Pair) -> float:
    """Says whether both have a telling label, and neither has a word of the other's anywhere near."""
    return all(
        (own := telling(a.label_words)) and own.isdisjoint(b.near_words | b.subject_words) for a, b in pair.both_ways
    )


@signal(FOR, is_quick=True)
def own_metadata(pair: Pair) -> float:
    """Counts the shared words of the labels, if one is in the title or metadata of the other's page."""
    hidden = [
        s.context.region is Region.METADATA or s.context.markup.startswith("title") for s in (pair.one, pair.other)
    ]
    return pair.one.url == pair.other.url and hidden[0] != hidden[1] and shared_label(pair)


# The subject.


@signal(FOR)
def subject_in_label(pair: Pair) -> float:
    """Counts the words of one statement's headings or page that the other's label has."""
    return min(max(size_of(telling(a.subject_words) & b.label_words) for a, b in pair.both_ways), 2)


@signal(FOR)
def page_named(pair: Pair) -> float:
    """Measures how much of the name of one statement's page stands near the other statement."""
    return max(share(a.page_words - b.page_words, b.near_words | b.heading_words) for a, b in pair.both_ways)


@signal(AGAINST, use=Use.FIRST_LOOK)
def headings_exclude(pair: Pair) -> float:
    """Says whether each statement's heading has a telling word that is nowhere near the other."""
    return all(telling(a.heading_words) - b.all_words for a, b in pair.both_ways)


@signal(AGAINST, use=Use.FIRST_LOOK)
def titles_exclude(pair: Pair) -> float:
    """Says whether each page's title has a telling word that is nowhere near the other statement."""
    titles = ((meanings_of(a.context.title, a.language), b) for a, b in pair.both_ways)
    return _on_two_pages(pair) and all(telling(title) - other.all_words for title, other in titles)


@signal(AGAINST)
def like_label_other_title(pair: Pair) -> float:
    """Measures how alike the labels are if the titles exclude each other, as for one field on two subjects' pages."""
    return titles_exclude(pair) * overlap(pair.one.label_words, pair.other.label_words)


@signal(AGAINST, is_quick=True)
def same_label_other_subject(pair: Pair) -> float:
    """Says whether the very same label stands under two subjects, as "Fee" does on the pages of two courses."""
    return pair.one.label_words == pair.other.label_words and _subjects_exclude(pair)


@signal(FOR)
def counted_alike(pair: Pair) -> float:
    """Says whether two numbers count the same thing, perhaps with a word between the number and its noun."""
    mine, theirs = (telling(meanings_in(each.clause[1][:3])) for each in (pair.one, pair.other))
    return bool(pair.one.value and pair.one.value.kind is ValueKind.NUMBER and mine & theirs)


@signal(EITHER, is_quick=True)
def like_titles(pair: Pair) -> float:
    """Measures how alike the two pages' titles are spelt, as those of a series are."""
    mine, theirs = pair.one.context.title, pair.other.context.title
    return fuzz.ratio(mine, theirs) / 100 if mine and _on_two_pages(pair) else 0


@signal(AGAINST, is_quick=True)
def parallel_pages(pair: Pair) -> float:
    """Says whether both fill one slot of a template, on two pages of one folder that is not the site's top one."""
    mine, theirs = (urlsplit(each.url).path.rstrip("/").rpartition("/")[0] for each in (pair.one, pair.other))
    if not (_on_two_pages(pair) and mine == theirs != "" and pair.one.context.markup == pair.other.context.markup):
        return False
    return urlsplit(pair.corpus.site_folder(pair.one.url)).path != f"{mine}/"


@signal(AGAINST, use=Use.FIRST_LOOK)
def field_of_other_page(pair: Pair) -> float:
    """Says whether both have a mere label such as "Price:", and so belong to two pages whose titles differ."""
    labels = [each.clause_words | meanings_of(each.context.label, each.language) for each in (pair.one, pair.other)]
    return bool(labels[0]) and labels[0] == labels[1] and not telling(labels[0]) and titles_exclude(pair)


@signal(AGAINST)
def other_fields_differ(pair: Pair) -> float:
    """Counts the further labels that two pages with other titles both have, each with a value of its own."""
    if not (pair.other.value and titles_exclude(pair)) or translation(pair):
        return 0
    mine, theirs = map(_fields, (pair.one, pair.other), pair.pages)
    own = pair.other.value.family, pair.other.label_words - pair.other.page_words
    return min(sum(mine[field] != theirs[field] for field in (mine.keys() & theirs.keys()) - {own}), 2)


@signal(AGAINST)
def other_card(pair: Pair) -> float:
    """Says whether one label stands in like markup under two headings of a page, as on the cards of two people."""
    mine, theirs = pair.one.context, pair.other.context
    is_twin = pair.one.url == pair.other.url and mine.markup == theirs.markup and mine.heading != theirs.heading
    return is_twin and pair.one.label_words == pair.other.label_words != frozenset()


@signal(AGAINST)
def sister_sections(pair: Pair) -> float:
    """Says whether the pages have one name in two folders that are not languages, as each course has its "apply"."""
    (folder, _, name), (other_folder, _, other_name) = (s.url.rpartition("/") for s in (pair.one, pair.other))
    return _on_two_pages(pair) and name == other_name and folder != other_folder and not translation(pair)


@signal(EITHER, is_quick=True)
def same_page(pair: Pair) -> float:
    """Says whether both are in the text of one page, whose author will have seen them together."""
    return pair.one.url == pair.other.url and not own_metadata(pair)


@signal(AGAINST, is_quick=True)
def same_list(pair: Pair) -> float:
    """Says whether both are entries of one list or table."""
    markup = pair.one.context.markup
    return pair.one.url == pair.other.url and markup == pair.other.context.markup and not markup.startswith("p ")


@signal(FOR, is_quick=True)
def translation(pair: Pair) -> float:
    """Says whether the two pages' addresses differ only in their language."""
    return pair.one.url != pair.other.url and in_any_language(pair.one.url) == in_any_language(pair.other.url)


@signal(FOR, use=Use.DRIFT)
def lagging_translation(pair: Pair) -> float:
    """Says whether a translation of the edited page has a value that the edited page no longer has anywhere."""
    return translation(pair) and not value_on_first_page(pair)


@signal(FOR)
def card_of_page(pair: Pair) -> float:
    """Says whether one statement stands beside a link to the other's page."""
    return _on_two_pages(pair) and any(target_at(b.url) in a.context.links for a, b in pair.both_ways)


@signal(AGAINST, is_quick=True)
def other_links(pair: Pair) -> float:
    """Says whether both stand beside links, and none of those lead to the same place."""
    mine, theirs = pair.one.context.links, pair.other.context.links
    return bool(mine and theirs) and set(mine).isdisjoint(theirs)


@signal(AGAINST)
def numbered_apart(pair: Pair) -> float:
    """Says whether the two are about differently numbered things, such as "Lab 2" and "Lab 3"."""
    mine, theirs = _numbered(pair.one), _numbered(pair.other)
    return any(mine[word].isdisjoint(theirs[word]) for word in mine.keys() & theirs.keys())


@signal(AGAINST, use=Use.DRIFT)
def other_weekday(pair: Pair) -> float:
    """Says whether one day of a month falls on two weekdays, and so is of two years although only one is named."""
    return len({_weekday(each.value) for each in (pair.one, pair.other) if each.value} - {None}) > 1


@signal(AGAINST)
def other_year(pair: Pair) -> float:
    """Says whether the two name different years, or belong to different editions."""
    mine, theirs = _years(pair.one) | _years(pair.now), _years(pair.other)
    return (bool(mine and theirs) and mine.isdisjoint(theirs)) or pair.one.edition != pair.other.edition


@signal(AGAINST)
def dated_record(pair: Pair) -> float:
    """Says whether the other statement is in a record of the past."""
    return pair.other.force is Force.PAST


# The company that a value keeps.


@signal(AGAINST, use=Use.DRIFT)
def own_company(pair: Pair) -> float:
    """Counts the values that each row or sentence has and the other lacks, for the one that has fewer of them."""
    mine, theirs = ({value.key for value in _company(each)} for each in (pair.one, pair.other))
    return min(len(mine - theirs), len(theirs - mine), 3)


@signal(AGAINST, use=Use.FIRST_LOOK)
def company_differs(pair: Pair) -> float:
    """Counts the kinds of value that both rows or sentences also state, without agreeing on any."""
    mine, theirs = _company(pair.one), _company(pair.other)
    agreeing = {value.kind for value in mine if any(value.key == other.key for other in theirs)}
    return min(len(({value.kind for value in mine} & {value.kind for value in theirs}) - agreeing), 2)


@signal(FOR)
def same_range(pair: Pair) -> float:
    """Gives 1 if both end ranges with the same other end, -1 if that differs, and -2 if they are opposite ends."""
    mine, theirs = _other_end(pair.one), _other_end(pair.other)
    return 0 if not (mine and theirs) else 1 if mine == theirs else -1 if mine[0] == theirs[0] else OPPOSITE_ENDS


@signal(FOR, use=Use.DRIFT)
def day_of_range(pair: Pair) -> float:
    """Says whether one date ends a range and the other stands alone, as an event's dates and one of its days do."""
    sides = (pair.one, pair.other)
    is_day = bool(pair.one.value and pair.one.value.kind is ValueKind.DATE) and not any(map(is_deadline, sides))
    return is_day and sum(bool(_other_end(each)) for each in sides) == 1


@signal(AGAINST)
def in_each_others_company(pair: Pair) -> float:
    """Says whether one stands beside the other's value, so that whoever wrote it knew of both."""
    return not pair.edit and any(b.value and b.value.key == v.key for a, b in pair.both_ways for v in a.company)


@signal(FOR)
def same_day(pair: Pair) -> float:
    """Gives 1 if two times, rooms or names are for the same date or weekday, and -1 if for different ones."""
    if pair.one.value and pair.one.value.kind in (ValueKind.DATE, ValueKind.WEEKDAY):
        return 0
    mine, theirs = _days(pair.one), _days(pair.other)
    return 1 if mine & theirs else -bool({kind for kind, _ in mine} & {kind for kind, _ in theirs})


@signal(AGAINST, use=Use.DRIFT)
def hour_of_deadline(pair: Pair) -> float:
    """Says whether the value is the hour of a deadline, which many different deadlines share."""
    is_time = pair.one.value and pair.one.value.kind is ValueKind.TIME
    return bool(is_time) and DEADLINE in pair.one.all_words and any(v.kind is ValueKind.DATE for v in pair.one.company)


@signal(FOR)
def parallel_values(pair: Pair) -> float:
    """Counts the values that stand near both, as in two copies of a list of dates, in whatever language."""
    if pair.one.url == pair.other.url:
        return 0
    own = {each.value.key for each in (pair.one, pair.other) if each.value}
    mine, theirs = ({row.key for row in rows} for rows in pair.neighbours)
    return len(mine & theirs - own)


# Other statements of the two pages.


@signal(AGAINST)
def crowded_page(pair: Pair) -> float:
    """Measures how many values of this kind the other page has, since one of many may match by chance."""
    counts = [
        len(page.of_family(each.value))
        for each, page in zip((pair.one, pair.other), pair.pages, strict=True)
        if each.value
    ]
    return log2(1 + (counts[-1] if pair.edit else min(counts))) if counts else 0


@signal(AGAINST)
def value_on_first_page(pair: Pair) -> float:
    """Counts the places where the first page has the other's value, and someone who saw both left it."""
    return min(len(_repeats(pair.pages[0], pair.other)), 3)


@signal(AGAINST, use=Use.FIRST_LOOK)
def partner_on_first_page(pair: Pair) -> float:
    """Measures how well a place of the first page that has the other's value fits the other statement."""
    fits = [likeness(each, pair.other) for each in _repeats(pair.pages[0], pair.other)]
    return max(fits) - pair.likeness + 1 if fits else 0


@signal(AGAINST)
def partner_on_other_page(pair: Pair) -> float:
    """Measures how well a place of the other page that has the first one's present value fits the first."""
    return max((1 + likeness(each, pair.one) for each in _repeats(pair.pages[1], pair.now)), default=0)


@signal(AGAINST)
def better_partner(pair: Pair) -> float:
    """Says whether the other page has the first one's present value in a place that fits it at least as well."""
    return any(likeness(each, pair.one) >= pair.likeness for each in _repeats(pair.pages[1], pair.now))


# The edit.


@signal(FOR)
def repeated_edit(pair: Pair) -> float:
    """Counts the further passages in which the same change was made, which show that it was meant everywhere."""
    return min(pair.repeats, 3) - 1


@signal(AGAINST)
def words_lost(pair: Pair) -> float:
    """Counts the words beside the old text that went with it, as when one entry gives way to another."""
    is_recount = counted_alike(pair)  # the sentence was reworded, and still counts the same thing
    return min(size_of(pair.edit.lost), 4) if pair.edit and not is_recount else 0


@signal(AGAINST)
def title_changed(pair: Pair) -> float:
    """Says whether the title or heading above the edit changed too, so that it may be about something else now."""
    was, now = pair.one.context, pair.now.context
    return pair.one.text not in (was.title, was.heading) and (was.title, was.heading) != (now.title, now.heading)


@signal(AGAINST)
def next_in_series(pair: Pair) -> float:
    """Says whether only the first is about the "next" of something, which rightly moves on."""
    return NEXT in pair.one.label_words - pair.other.all_words


@signal(FOR)
def renamed(pair: Pair) -> float:
    """Gives 2 if a name was respelt and 1 if it changed in part, since it is then the same thing's everywhere."""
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


def _is_house_number(value: Value | None) -> bool:
    return bool(value and value.text.isdigit() and not value.is_year)


def _weekday(date: Value) -> int | None:
    """Returns the weekday that a date with a year falls on, or else the one that it names."""
    return day.weekday() if (day := date.as_date()) else date.weekday


def _holders(pair: Pair, statement: Statement) -> int:
    """Counts the statements on the site that have a statement's value."""
    return len(pair.corpus.statement_ids((value_keys(statement.value),), MANY)) if statement.value else 0


def _is_sentence(statement: Statement) -> bool:
    """Says whether a statement is in a sentence, which can put one thing in many ways as a label cannot."""
    return statement.live.endswith((".", "!", "。")) and sum(map(len, statement.sentence)) > 2


def _says_this(statement: Statement) -> bool:
    start, end = statement.span
    return says_this(statement.live[max(start - NEAR, 0) : end + NEAR // 2])


def _fields(statement: Statement, page: StatementTable) -> dict[tuple[str, frozenset[str]], str]:
    """Maps the kind and label of each of a page's first statements to its value. The page's own name is left out."""
    rows = (row for row in page.rows[:MOST_FIELDS] if not row.statement.framed)
    return {(row.family, row.label_words - statement.page_words): row.key for row in rows}


def _label_uses(pair: Pair, word: str) -> int:
    return len(pair.corpus.statement_ids((frozenset({label_key(pair.one, word)}),), MANY)) if pair.one.value else 2


def _values_under_label(pair: Pair) -> int:
    """Counts the values that the site has under the words that both labels share."""
    shared = sorted(pair.one.label_words & pair.other.label_words) if pair.one.value else []
    return count_values(pair.corpus, tuple(frozenset({label_key(pair.one, word)}) for word in shared[:12]), MANY)


def _lacking(statement: Statement, other: Statement) -> frozenset[str]:
    """Returns the meanings of one statement's label that are not near the other."""
    return statement.label_words - other.near_words - other.subject_words - INCIDENTAL


def _labels_exclude(pair: Pair) -> bool:
    return all(telling(_lacking(a, b)) for a, b in pair.both_ways)


def _are_unrelated(pair: Pair) -> bool:
    """Says whether each label has telling words of its own, and nothing but a word such as "fee" ties them."""
    return not _shared_telling(pair) and _labels_exclude(pair) and not word_for_word(pair) and same_period(pair) <= 0


def _shared_telling(pair: Pair) -> frozenset[str]:
    return telling(pair.one.label_words & pair.other.label_words)


def _phrases(statement: Statement) -> set[frozenset[str]]:
    """Returns the meanings of each two words that follow each other in a statement's clause or label."""
    runs = (*statement.clause, terms_of(statement.context.label, statement.language))
    return {meanings_in(two) for run in runs for two in pairwise(run) if all(meanings_in([term]) for term in two)}


def _on_two_pages(pair: Pair) -> bool:
    return pair.one.url != pair.other.url and not (pair.one.framed or pair.other.framed)


def _subjects_exclude(pair: Pair) -> bool:
    """Says whether each statement's headings or page have a telling word that is nowhere near the other."""
    return all(telling(a.subject_words) - b.all_words for a, b in pair.both_ways)


def _repeats(page: StatementTable, model: Statement) -> list[Statement]:
    """Returns the other statements of a page that have the model's value. Repeats within metadata do not count."""
    found = page.stating(model.value)[:MOST_RIVALS] if model.value else []
    is_hidden = model.context.region is Region.METADATA
    others = (
        each for each in found if each.url != model.url or not is_hidden or each.context.region is not Region.METADATA
    )
    return [each for each in others if (each.url, each.spot) != (model.url, model.spot)]


def _qualifiers(statement: Statement) -> tuple[str, ...]:
    """Returns the texts that may say which of several things a statement is about, the nearest first."""
    context, (start, end) = statement.context, statement.span
    own = statement.live if len(statement.live) < 4 * NEAR else statement.live[max(start - NEAR, 0) : end + NEAR]
    return own, context.label, context.column, context.companion, context.heading, context.section, context.title


@lru_cache(maxsize=1 << 10)
def _numbered(statement: Statement) -> dict[str, set[str]]:
    """Maps each word to the numbers that follow it, in the nearest text that has the word."""
    found: dict[str, set[str]] = {}
    for text in _qualifiers(statement):
        own: dict[str, set[str]] = {}
        for word, number in pairwise(terms_of(text, statement.language)):
            is_own = statement.value and number.value and number.value.key == statement.value.key
            if (
                number.value
                and number.value.kind is ValueKind.NUMBER
                and not (word.value or is_own or number.value.is_year)
            ):
                for meaning in meanings(word.key):
                    own.setdefault(meaning, set()).add(number.value.key)
        found = own | found
    return found


@lru_cache(maxsize=1 << 10)
def _years(statement: Statement) -> frozenset[int]:
    return frozenset(next(filter(None, map(years_in, (*_qualifiers(statement), statement.edition))), ()))


@lru_cache(maxsize=1 << 10)
def _days(statement: Statement) -> set[tuple[str, object]]:
    """Returns the dates and weekdays in the nearest text around a statement that has any."""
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
    """Returns the side on which a statement's range has its other end, and that end's key."""
    for side, terms in enumerate(statement.sentence):
        for term in terms[:2]:
            if term.value and statement.value and term.value.kind is statement.value.kind:
                return side, term.value.key
            if term.value or meanings_in([term]):
                break
    return None
