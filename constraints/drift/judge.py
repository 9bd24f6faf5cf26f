"""Decides whether a place with an edit's old text or list is stale, possibly stale, or a record of the past."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from rapidfuzz import fuzz

from constraints.drift.candidate import Candidate, states
from constraints.drift.sorts import TYPO_DISTANCE, EditSort, is_slip, keeps_part_of_name, sort_of
from constraints.matcher.match import POSSIBLE, STALE, Match, match
from constraints.matcher.pair import Corpus, Pair, same_passage, same_sentence
from constraints.matcher.signals import partner_on_first_page, strangers, words_lost
from pages.context import MARKUP_DEPTH, extent
from pages.edits.edit import ALIKE_ANYWHERE, LIST_REACH, LONGEST_ENTRY, LONGEST_ITEM, Change, Edit, Listing
from pages.edits.find import is_marked_up, item_key
from pages.force import years_in
from pages.keys import Query, text_query
from pages.message import say, say_count
from pages.page import Element, Mention, Passage, Span, upwards
from pages.statements import CONTACTS, Force, Statement, statement_at
from pages.targets import is_file, target_at
from pages.terms import meanings_in, meanings_of
from pages.vocabulary import is_name, is_unspaced, telling, topic_words
from pages.words import fold

CERTAIN = 0.95  # the probability of what a comparison of links or lists settles, where no weights are fitted
BESIDE = 4  # terms from the old value to the new one in a place that tells of the change
DOUBTFUL = (STALE + POSSIBLE) / 2

# The word before or after a name that says which of several is meant, as in "Diploma of", "BA" and "(MSc)".
_QUALIFIER_BEFORE = re.compile(r"\b([A-ZÀ-Þ][\w.]{1,20}) ((?:of|in|for|für|de|du|en) (?:the )?)?$")
_QUALIFIER_AFTER = re.compile(r" \(?([A-Z]\w{0,5})\b")


LEAST_SHARED_ITEMS = 0.75  # the share of the items around the one that came or went
SIZE_TOLERANCE = 0.25  # a list much longer or shorter is a selection, not a copy
ENOUGH_ITEMS = 4  # shared items that make two lists one; a like heading or markup stands in for some

_CLASS = re.compile(r"\.\S*")


@dataclass(frozen=True)
class EditCase:
    """An edit that is looked up once, for all the pages that made it in the same words."""

    edits: list[Edit]
    repeats: int = 1  # the different passages, on any page, in which the same change was made

    @property
    def edit(self) -> Edit:
        return self.edits[0]

    @cached_property
    def sort(self) -> EditSort:
        return sort_of(self.edit)


def judge(case: EditCase, statement: Statement, corpus: Corpus) -> Match | None:
    """Weighs whether a statement with the old text is the edited fact. Returns None if that is not even possible."""
    edit = case.edit
    if not is_worth_weighing(case, statement):
        return None
    if case.sort is EditSort.LINK:
        return _judge_link(edit, statement)
    found = match(pair := Pair(edit.was, statement, corpus, edit, case.repeats))
    if edit.was.value and edit.was.value.kind in CONTACTS:
        found = found._replace(probability=_judge_contact(pair, found.probability))
    elif case.sort is EditSort.REWORDING:  # the old words are not wrong
        found = found._replace(probability=min(found.probability, DOUBTFUL))
    elif case.sort is EditSort.NAME:
        found = found._replace(probability=_judge_name(edit, statement, found.probability))
    return found if found.probability >= POSSIBLE else None


def is_worth_weighing(case: EditCase, statement: Statement) -> bool:
    """Says whether a statement with the old text passes the simple tests. Common words need a copied sentence."""
    if not speaks_for_today(statement, case.edit) or _is_plainly_another(case.edit, statement):
        return False
    if case.sort is EditSort.BLANK and telling(case.edit.was.label_words & statement.label_words):
        return True  # the same thing may still be to be announced
    return not case.sort.needs_copy or same_sentence(case.edit.was, statement)


def speaks_for_today(statement: Statement, edit: Edit) -> bool:
    """Says whether visitors can take a statement at its word. A dated record passes, and is set aside later."""
    if statement.force is Force.SUPERSEDED:
        return edit.was.force is Force.SUPERSEDED
    return statement.force in (Force.CURRENT, Force.PAST)


def is_past(statement: Statement, edit: Edit, this_year: int) -> bool:
    """Says whether a statement is a dated record, or of another edition than the edited page."""
    if statement.force is Force.PAST and edit.now.force is not Force.PAST:
        return True
    mine, theirs = edit.now.edition, statement.edition
    if mine == theirs or (mine and theirs):
        return mine != theirs
    # A page outside any edition is of the last year that it names, or else of this one.
    year = _latest((edit.now.live, edit.now.context.heading, edit.now.context.title)) or this_year
    return _latest([mine or theirs]) < year


def _latest(texts: Iterable[str]) -> int:
    return max((year for text in texts for year in years_in(text)), default=0)


def _is_plainly_another(edit: Edit, statement: Statement) -> bool:
    """Says whether the place itself says that it is something else, or has the new text beside the old already."""
    was, now = edit.was, edit.now
    if was.differs_in_tax(statement):
        return True
    if target_at(statement.url) in edit.unlinked:
        return True  # an entry gave way to another, and this is its own page
    label = telling(was.label_words)
    if label and label <= edit.lost and label & statement.near_words and telling(now.label_words):
        return True  # one entry gave way to another, and this place is about the one that left
    if not was.value and _is_sibling(edit, statement):
        return True
    if now.target or not now.part or fold(now.part) in fold(was.live):
        return False
    if now.value:
        near = (takewhile(lambda term: not telling(meanings_in([term])), side[:BESIDE]) for side in statement.sentence)
        return any(states(term.value, now.value) for side in near for term in side if term.value)
    return len(now.part) > 2 and fold(now.part) in fold(statement.live)


def _is_sibling(edit: Edit, statement: Statement) -> bool:
    """Says whether the old words are part of another name there, as in "MA Law" when "BA Law" was renamed."""
    if is_slip(edit, TYPO_DISTANCE):
        return False
    is_renamed = keeps_part_of_name(edit)
    mine, theirs = _qualifiers(edit.was, is_renamed), _qualifiers(statement, is_renamed)
    return any(own and other and own != other for own, other in zip(mine, theirs, strict=True))


def _qualifiers(name: Statement, is_renamed: bool) -> tuple[str, str]:
    """Returns the words on each side of a name that narrow it down. Only a renamed one is read to its right."""
    head, tail = name.live[: name.span[0]][-40:], name.live[name.span[1] :]
    if is_unspaced(name.part):  # the rest of the compound that the name is cut from
        return "", tail[:2] if tail[1:] and all(
            topic_words(each * 2) and is_unspaced(each) for each in tail[:2]
        ) else ""
    before, after = _QUALIFIER_BEFORE.search(head), _QUALIFIER_AFTER.match(tail)
    first, last = before[1].replace(".", "") if before else "", after[1] if after and is_renamed else ""
    # In a sentence, the word before may have its capital only because it comes first.
    counts = (before and before[2]) or not first.istitle() or (is_renamed and not name.live.endswith("."))
    return fold(first) if counts and topic_words(fold(first)) else "", "" if last.istitle() else last


def _judge_name(edit: Edit, statement: Statement, probability: float) -> float:
    """Returns the probability for a name. A respelling reaches all titles, and a role's new holder only that role."""
    was = edit.was
    if is_slip(edit, TYPO_DISTANCE):
        is_title = statement.framed or statement.context.is_heading or statement.context.markup.startswith("title")
        return max(probability, CERTAIN) if is_title and len(was.terms) == len(edit.now.terms) else probability
    if keeps_part_of_name(edit) or was.language != statement.language or any(term.value for term in was.terms):
        return probability
    role = _words_around(was) & _words_around(edit.now)
    if not telling(was.label_words) or not role or not role.isdisjoint(_words_around(statement)):
        return probability
    return 0 if years_in(statement.live) else min(probability, DOUBTFUL)  # with a year, it is a citation or the like


def _words_around(name: Statement) -> frozenset[str]:
    """Returns the meanings that may give the role of a name, which its own words do not."""
    companion = meanings_of(name.context.companion, name.language)
    return (name.near_words | name.heading_words | companion) - meanings_in(name.terms)


def _judge_contact(pair: Pair, probability: float) -> float:
    """Returns the probability for a phone number or e-mail address, which is the same fact wherever it stands.

    It is less sure if the address went along with a person, or if the edited page still has it for something else.
    """
    was, now = pair.one.context, pair.now.context
    has_new_holder = words_lost(pair) or (was.companion != now.companion and is_name(was.companion or "x"))
    if has_new_holder:
        return probability if pair.likeness else min(probability, DOUBTFUL)
    if partner_on_first_page(pair) <= 1:
        return max(probability, CERTAIN)
    return min(probability, DOUBTFUL) if strangers(pair) and not pair.other.framed else probability


def _judge_link(edit: Edit, statement: Statement) -> Match | None:
    """Weighs a link to an edit's old target. A link to one of the site's own pages also needs the same words."""
    was, target = edit.was, edit.was.target or ""
    # Words that are an address change along with the target.
    is_replaced = bool(edit.lost) and not was.link_words.startswith(("http", "www."))
    if (is_replaced and edit.lost & statement.near_words) or target_at(statement.url) == target:
        return None  # an entry gave way to another, and this place is about the one that left
    same_words = bool(was.link_words) and was.link_words == statement.link_words
    is_copy = same_words and ((was.framed and statement.framed) or same_passage(was, statement))
    is_own_page = target.partition("/")[0] == (target_at(edit.url) or "").partition("/")[0] and not is_file(target)
    if is_own_page and not same_words:
        return None
    is_beside = statement.url == edit.url and not statement.framed
    is_sure = not is_beside and (is_copy or not (is_own_page or is_replaced))
    if same_words:
        reason = say("These links had the same words and led to the same address.")
    else:
        reason = say("These links led to the same address.")
    return Match(CERTAIN if is_sure else DOUBTFUL, reason)


class ListCopy(NamedTuple):
    anchor: Passage  # the item that remains, or the one beside which an item is missing
    part: Element | Passage  # what to quote
    mark: Span  # the span to mark, within `part`
    shared: int  # items that both lists have


def list_queries(edit: Edit, listing: Listing) -> list[Query]:
    """Returns queries of which a page with a copy of the list matches at least one."""
    return [text_query(item, edit.was.language) for item in _anchors(edit, listing)]


def judge_lists(edit: Edit, listing: Listing, candidate: Candidate) -> Iterator[tuple[ListCopy, Statement, Match]]:
    """Yields the copies of an edited list on another page that did not follow the edit."""
    for copy in _copies(edit, listing, candidate) if candidate.page.url != edit.url else ():
        there = statement_at(Mention.whole(copy.anchor))
        if (lacking := ENOUGH_ITEMS - _likeness(edit.was, there, copy.shared) - listing.marked_up / 2) <= 1:
            reason = say_count(
                "These lists have {count} other item in common.",
                "These lists have {count} other items in common.",
                copy.shared,
            )
            yield copy, there, Match(CERTAIN if lacking <= 0 else DOUBTFUL, reason)


def _likeness(here: Statement, there: Statement, shared: int) -> float:
    """Scores two lists' likeness in items. The same menu or heading adds to it, and clashing headings take from it."""
    shared = min(shared, ENOUGH_ITEMS)
    if here.framed and there.framed:  # a class often marks the entry for the page that the menu is on
        is_same_menu = _CLASS.sub("", here.context.markup) == _CLASS.sub("", there.context.markup)
        return shared + (ENOUGH_ITEMS - 1.5) * is_same_menu
    mine, theirs = (telling(each.heading_words) or telling(each.page_words) for each in (here, there))
    if mine - there.all_words and theirs - here.all_words:
        return shared - 2
    return shared + 1.5 * (here.heading_words == there.heading_words != frozenset())


def _anchors(edit: Edit, listing: Listing) -> tuple[str, ...]:
    """Returns the items by which a list is looked for: the one removed, or those on each side of the one added."""
    return (fold(edit.was.part),) if edit.change is Change.REMOVED else (*listing.before[:1], *listing.after[:1])


def _copies(edit: Edit, listing: Listing, candidate: Candidate) -> list[ListCopy]:
    """Finds a page's copies of a list, by the removed item, or by the item before or else after the added one."""
    for wanted, query in zip(_anchors(edit, listing), list_queries(edit, listing), strict=True):
        visible = (line for line in candidate.passages_with(query) if not line.page.is_metadata)
        if lines := [line for line in visible if _begins(item_key(line), wanted)]:
            follows = listing.before[:1] == (wanted,)
            return [copy for line in lines if (copy := _copy_at(line, edit, listing, follows))]
    return []


def _copy_at(anchor: Passage, edit: Edit, listing: Listing, follows: bool) -> ListCopy | None:
    removed = edit.change is Change.REMOVED
    if not (found := _list_around(anchor, listing.size + removed)):
        return None
    item, holder = found
    if listing.marked_up and len(anchor.text) > LONGEST_ITEM and not is_marked_up(item, anchor):
        return None
    ours, theirs = (*listing.before, *listing.after), [item_key(line) for line in _stretch(anchor, holder)]
    shared = sum(any(_begins(line, each) for line in theirs) for each in ours)
    if shared < LEAST_SHARED_ITEMS * len(ours):
        return None
    if removed:
        return ListCopy(anchor, anchor, (0, len(anchor.text)), shared)
    if any(_has(line, fold(edit.now.part)) for line in theirs if line not in ours):
        return None
    at = (item.end if follows else item.start) - holder.start
    return ListCopy(anchor, holder, (at, at), shared)


def _begins(line: str, item: str) -> bool:
    """Says whether a line is that item, perhaps with details after a comma, dash or bracket."""
    rest = line.removeprefix(item[: 2 * LONGEST_ITEM])
    return rest != line and not rest.lstrip()[:1].isalpha()


def _has(line: str, item: str) -> bool:
    return _begins(line, item) or _begins(item, line) or fuzz.ratio(line, item) >= ALIKE_ANYWHERE


def _list_around(anchor: Passage, size: int) -> tuple[Element | Passage, Element] | None:
    """Returns the item that a passage is in and the list around that, if the list has about `size` items."""
    item: Element | Passage = anchor
    for holder in islice(upwards(anchor.element), MARKUP_DEPTH + 1):
        count = len(extent(holder)) if item is anchor else len(holder.children)
        if holder.tag != "tr" and count >= max(size - (size > 3), 1) and len(extent(holder)) >= min(size, 2):
            return (item, holder) if count <= size + max(SIZE_TOLERANCE * size, size > 2) else None
        item = holder
    return None


def _stretch(anchor: Passage, holder: Element) -> list[Passage]:
    positions, reach = extent(holder), LIST_REACH * LONGEST_ENTRY
    return anchor.page.passages[max(positions.start, anchor.index - reach) : min(positions.stop, anchor.index + reach)]
