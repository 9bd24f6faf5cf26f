"""Weighs whether a place on another page states the fact that an edit changed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from constraints.drift import reasons
from constraints.drift import tuning as points
from constraints.drift.candidate import Candidate
from constraints.drift.case import Case
from constraints.drift.evidence import Evidence
from constraints.drift.likeness import contrast, same_menu, telling_words
from constraints.drift.lists import list_copies
from constraints.drift.nature import Nature
from constraints.drift.past import in_the_past, other_edition
from constraints.drift.quotes import stale_quote
from constraints.findings import Quote, quote
from pages.edits.edit import Edit, Listing
from pages.edits.mention import Mention
from pages.edits.setting import setting_of
from pages.hidden import is_hidden_for_good
from pages.message import Message
from pages.volatile import is_volatile


@dataclass(frozen=True, slots=True)
class Verdict:
    """A place that still states the old fact."""

    quote: Quote
    points: float
    reason: Message

    @property
    def sure(self) -> bool:
        return self.points >= points.SURE


def judge(case: Case, candidate: Candidate) -> list[Verdict]:
    """The places on a page that are stale, or likely to be."""
    if other_edition(case.edit.url, candidate.page.url, case.year):
        return []
    listing = case.edit.listing
    return list(_judge_lists(case, listing, candidate) if listing else _judge_mentions(case, candidate))


def weigh(evidence: Evidence) -> tuple[float, Message]:
    """The points for a mention of the old text being about the same thing as the edit, and the chief reason."""
    case, topic = evidence.case, evidence.topic
    if evidence.is_another_record():
        return 0, reasons.copied(evidence)

    # For it: the old text is rare, and the best of these holds.
    support, explain = max(
        (evidence.copy, reasons.copied),
        (topic, reasons.same_topic),
        (evidence.is_summary() and topic + points.SUMMARY, reasons.summarised),
        (evidence.is_translation() and topic + points.TRANSLATION, reasons.translated),
        (evidence.is_former_contact() and topic + points.FORMER_CONTACT, reasons.former_contact),
        (evidence.is_same_link() and evidence.affinity + points.SAME_LINK, reasons.same_link),
        (evidence.calls_page_by_old_heading() and points.SAME_LINK, reasons.links_to_it),
        (evidence.is_old_name() and evidence.affinity + points.RENAMED, reasons.renamed),
        key=lambda each: each[0],
    )
    total = evidence.rarity + support + points.REPEATED * (case.repeats > 1 and support >= points.PER_NEAR_WORD)

    # Against it: it seems to be about something else, or something else accounts for the old text being there.
    if explain is not reasons.renamed:
        labels_differ = explain is not reasons.translated and evidence.is_named_otherwise()  # a translation's all do
        if labels_differ or evidence.is_of_another_time() or evidence.is_another_sentence():
            total -= points.CONTRAST
        elif explain is reasons.same_topic and evidence.shares_no_word():
            total -= points.STRANGERS
        elif not case.rivals and support >= points.PER_CROSS_WORD:
            total += points.UNOPPOSED
        total -= points.EXPLAINED * (evidence.follows_what_left() or evidence.fits_a_rival())
    if total >= points.LIKELY and evidence.has_the_new_too():
        total -= points.EXPLAINED
    if evidence.is_beside_the_edit():
        total = points.LIKELY * (total >= points.SURE and case.nature is Nature.VALUE)
    elif case.nature is Nature.REWORDING:
        total = min(total, points.LIKELY)
    return total, (explain if support >= points.PER_NEAR_WORD else reasons.unique)(evidence)


def _judge_mentions(case: Case, candidate: Candidate) -> Iterator[Verdict]:
    edit = case.edit
    for mention in islice(filter(case.is_worth_weighing, candidate.old_mentions(edit)), points.MOST_MENTIONS):
        total, reason = weigh(Evidence(case, mention, candidate))
        if case.accuses(mention, total):
            total = max(total, points.SURE)
        if total >= points.LIKELY and _should_be_current(edit, mention):
            yield Verdict(stale_quote(edit, mention), total, reason)


def _judge_lists(case: Case, listing: Listing, candidate: Candidate) -> Iterator[Verdict]:
    edit, here = case.edit, case.edit.setting
    for copy in list_copies(edit, listing, candidate) if candidate.page.url != edit.url else ():
        mention = Mention.whole(copy.anchor)
        there = setting_of(mention)
        total = min(copy.shared * points.PER_ITEM, points.MOST_ITEMS) + points.MARKED_UP * listing.marked_up
        total += points.REPEATED * (case.repeats > 1)
        if here.framed and there.framed:
            total += points.SAME_MENU * same_menu(here, there)
        else:
            total += points.PER_NEAR_WORD * (here.heading == there.heading != frozenset())
            # Under a heading that says nothing, the pages' titles decide.
            titles = (here.heading, there.heading) if telling_words(here.heading) else (here.subject, there.subject)
            total -= points.CONTRAST * contrast(*titles, here, there)
        if total >= points.LIKELY and _should_be_current(edit, mention):
            stale = replace(quote(copy.part, [copy.mark]), instead=(edit.now.part,))
            yield Verdict(stale, total, reasons.same_list(copy.shared))


def _should_be_current(edit: Edit, mention: Mention) -> bool:
    return not (is_volatile(*mention) or in_the_past(edit, mention) or is_hidden_for_good(mention.passage))
