"""Weighs whether a place on another page states the fact that an edit changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from constraints.drift import evidence, reasons
from constraints.drift import tuning as points
from constraints.drift.candidate import Candidate
from constraints.drift.case import Case
from constraints.drift.lists import list_copies
from constraints.drift.past import in_the_past, other_edition
from constraints.drift.quotes import stale_quote
from constraints.findings import Quote, quote
from constraints.message import Message
from pages.edits import Change, Edit, Mention, Setting, setting_of
from pages.edits.edit import Listing
from pages.edits.links import mention_of
from pages.edits.targets import target_at, target_of, words_of
from pages.edits.vocabulary import CONTACT, is_name, size_of
from pages.volatile import is_volatile
from pages.words import fold, words


@dataclass(frozen=True, slots=True)
class Verdict:
    """A place that still states the old fact."""

    quote: Quote
    points: float
    reason: Message

    @property
    def sure(self) -> bool:
        return self.points >= points.SURE


def judge(case: Case, candidates: Iterable[Candidate]) -> list[Verdict]:
    """The places that are stale, or likely to be."""
    url, listing = case.edit.url, case.edit.listing
    others = [each for each in candidates if each.page.url != url and not other_edition(url, each.page.url, case.year)]
    verdicts = (_judge_lists(case, listing, each) if listing else _judge_mentions(case, each) for each in others)
    return [verdict for found in verdicts for verdict in found]


def weigh(case: Case, mention: Mention, candidate: Candidate) -> tuple[float, Message]:
    """The evidence that a mention of the old text is about the same thing as the edit was, and the chief reason."""
    edit, page = case.edit, candidate.page
    here, there = edit.setting, setting_of(mention, edit.change is Change.LINK)
    is_summary = bool(edit.was.value) and evidence.is_summary(edit, page.url, there)

    # For: the old text is rare, and it stands in the same wording, or among words about the same thing.
    copy = evidence.copy_points(here, there)
    topic = evidence.topic_points(here, there) if evidence.can_be_put_otherwise(edit) else 0
    supports = [(copy, reasons.copied(here, there)), (topic, reasons.same_topic(edit, here, there))]
    if is_summary:
        supports.append((topic + points.SUMMARY, reasons.summarised(edit)))
    if edit.was.value and evidence.is_translation(edit.url, edit.was.language, page.url, page.language):
        supports.append((topic + points.TRANSLATION, reasons.translated(edit)))
    if _is_same_link(edit, mention, candidate):
        supports.append((max(copy, topic) + points.RARE, reasons.same_link(edit)))
    if _calls_page_by_old_heading(edit, mention):
        supports.append((points.RARE, reasons.links_to_it(edit)))
    if _is_former_contact(case, there):
        supports.append((topic + points.PER_NEAR_WORD, reasons.former_contact(edit)))
    support, reason = max(supports, key=lambda each: each[0])
    total = case.rarity + support + points.REPEATED * (case.repeats > 1 and support > 0)
    if case.rarity >= points.UNIQUE and support < points.PER_NEAR_WORD:
        reason = reasons.unique(edit)

    # Against: the two are named differently, or something else accounts for the old text being there.
    if not is_summary and case.is_field and not _same_subject(here, there):
        return 0, reason
    if not is_summary and _named_differently(case, there):
        total -= points.CONTRAST
    if evidence.follows_what_left(edit, there) or any(
        _affinity(rival, there) >= max(copy, topic) for rival in case.rivals
    ):
        total -= points.EXPLAINED
    if _has_caught_up(edit, mention, candidate, support):
        total -= points.EXPLAINED
    if evidence.is_rewording(edit):
        total = min(total, points.LIKELY)
    return total, reason


def _judge_mentions(case: Case, candidate: Candidate) -> Iterator[Verdict]:
    edit = case.edit
    for mention in candidate.old_mentions(edit)[: points.MOST_MENTIONS]:
        total, reason = weigh(case, mention, candidate)
        if case.accuses(mention, total):
            total = max(total, points.SURE)
        if total >= points.LIKELY and not is_volatile(*mention) and not in_the_past(edit, mention):
            yield Verdict(stale_quote(edit, mention), total, reason)


def _judge_lists(case: Case, listing: Listing, candidate: Candidate) -> Iterator[Verdict]:
    edit, here = case.edit, case.edit.setting
    for copy in list_copies(edit, listing, candidate):
        mention = Mention(copy.anchor, (0, len(copy.anchor.text)))
        there = setting_of(mention)
        total = min(copy.shared * points.PER_ITEM, points.MOST_ITEMS) + points.MARKED_UP * listing.marked_up
        total += points.REPEATED * (case.repeats > 1)
        if not (here.framed and there.framed):
            total += points.PER_NEAR_WORD * (here.heading == there.heading != frozenset())
            total -= points.CONTRAST * evidence.contrast(here.heading, there.heading, here, there)
        if total >= points.LIKELY and not is_volatile(*mention) and not in_the_past(edit, mention):
            stale = replace(quote(copy.part, [copy.mark]), instead=(edit.now.part,))
            yield Verdict(stale, total, reasons.same_list(copy.shared))


def _is_same_link(edit: Edit, mention: Mention, candidate: Candidate) -> bool:
    links = candidate.links_to(edit.was.target) if edit.was.target and edit.link_words else ()
    return any(mention_of(link) == mention and words_of(link) == edit.link_words for link in links)


def _calls_page_by_old_heading(edit: Edit, mention: Mention) -> bool:
    """A page's heading was changed in part, and a link to that page has the old one for its words."""
    was, now = (set(words(side.live)) for side in (edit.was, edit.now))
    if not (edit.setting.markup.startswith(("h1", "h2")) and was & now and was - now):
        return False
    links = (link for link in mention.passage.links if words_of(link) == fold(edit.was.live))
    return any(target_of(link) == target_at(edit.url) for link in links)


def _is_former_contact(case: Case, there: Setting) -> bool:
    """Someone gave way to a successor and has left the page, and another page still says to ask them."""
    was, now = case.edit.was, case.edit.now
    people = all(is_name(side.part) and 2 <= len(side.terms) <= 3 for side in (was, now))
    return people and not case.rivals and CONTACT in evidence.meanings(there.near)


def _named_differently(case: Case, there: Setting) -> bool:
    here = case.edit.setting
    if evidence.contrast(here.name, there.name, here, there):
        return True
    # Pages made from one template have the same short lines, each under a heading of its own.
    siblings = here.markup == there.markup and not here.framed
    is_short = (
        max(evidence.copied_words(here, there), size_of(here.near & there.near)) <= points.SHORT_STATEMENT
        and case.rarity < points.UNIQUE
    )
    return siblings and is_short and evidence.contrast(here.heading, there.heading, here, there)


def _same_subject(here: Setting, there: Setting) -> bool:
    theirs = evidence.meanings(there.words)
    return not evidence.contrast(here.subject, there.subject, here, there) or (
        here.markup != there.markup
        and any(name and evidence.meanings(name) <= theirs for name in (here.heading, here.subject))
    )


def _affinity(here: Setting, there: Setting) -> float:
    return max(evidence.copy_points(here, there), evidence.topic_points(here, there))


def _has_caught_up(edit: Edit, mention: Mention, candidate: Candidate, support: float) -> bool:
    """Whether the page has the new text as well, beside the old or at a place that fits the edit better."""
    for other in candidate.mentions(edit.now)[: points.MOST_RIVALS] if edit.now.part or edit.now.target else ():
        if other.passage is mention.passage:
            if (other.span[0] <= mention.span[0] and mention.span[1] <= other.span[1]) or not _had_both(edit):
                return True
        elif _affinity(edit.setting, setting_of(other)) > support + 1:
            return True
    return False


def _had_both(edit: Edit) -> bool:
    return edit.now.part.casefold() in edit.was.live.casefold()
