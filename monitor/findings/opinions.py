"""Applies a model's stored answers to the verdicts of a check, and notes the questions that have no answer yet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from constraints.doubts import Answer, Doubt, decided, doubt_of_edit, doubt_of_pair, doubt_of_source, is_copy
from constraints.drift.judge import EditCase, speaks_for_today
from constraints.drift.sorts import EditSort
from constraints.kinds import ALARMS
from constraints.matcher.match import POSSIBLE, STALE, SUSPECT, Match
from constraints.matcher.pair import likeness, same_sentence
from monitor.store.opinions import load_answer, model_key
from pages.edits.edit import Edit
from pages.keys import terms_query
from pages.statements import Statement

if TYPE_CHECKING:
    from monitor.findings.snapshot import Snapshot

FAINT = 0.03  # the probability from which two different values are worth a question; any site has thousands below it
MANY_COPIES = 4  # pages with one passage, from which it is one question; fewer are told apart by their surroundings
COPY_PAGES = 30  # pages that are searched for those copies
COPY_TERMS = 6  # terms on each side of a value, by which the index finds those pages


class Opinions:
    """A language model's stored answers. Each `on_` method returns its verdict if any, and else the built-in one.

    Nothing here uses the network. `monitor.cycle.opinion.consult` asks what is `wanted`, and runs the check again.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._settings = snapshot, snapshot.config.second_opinion
        self._model = model_key(self._settings) if self._settings else ""
        self.is_on = bool(self._settings)
        self.answers: dict[str, Answer | None] = {}  # by the id of the question
        self.wanted: dict[Doubt, float] = {}  # with how far the built-in verdict is from its threshold
        self._wordings: dict[tuple[str, str], list[Edit]] = defaultdict(list)  # by the change that they make

    def expect(self, cases: Iterable[EditCase]) -> None:
        """Takes note of the cases that are looked up together, as several may be one change in other words."""
        self._wordings.clear()
        for case in cases if self.is_on else ():
            self._wordings[case.edit.fact].append(case.edit)

    def on_edit(self, case: EditCase, statement: Statement, found: Match | None) -> Match | None:
        """Decides a place that did not follow an edit. None stands for one that is dropped.

        A change that was made in many passages is one question, which shows the passage that is most like the place.
        """
        edits = [edit for edit in self._wordings.get(case.edit.fact, [case.edit]) if self._is_shared(edit.url)]
        is_open = self._may_ask(case.edit.now, statement) and all(self._may_ask(e.now, statement) for e in edits)
        if not (is_open and (found or _may_state_it(case, statement))):
            return found
        copies = self._copies(statement)
        edit = max(edits, key=lambda edit: (same_sentence(edit.was, copies[0]), likeness(edit.was, copies[0])))
        probability = found.probability if found else POSSIBLE * likeness(edit.was, statement)
        return self._decide(doubt_of_edit(edit, copies), found, abs(probability - STALE), len(copies) > 1)

    def on_pair(self, one: Statement, other: Statement, found: Match) -> Match | None:
        """Decides two statements with different values. A suspect is only possible anyway, so doubt moves nothing."""
        if found.probability < FAINT or not self._may_ask(one, other) or self._is_reported(one, other):
            return found
        doubt = doubt_of_pair(self._copies(one), self._copies(other))
        return self._decide(doubt, found, abs(found.probability - SUSPECT), keeps_if_unsure=True)

    def on_source(self, source: str, cell: Statement, statement: Statement, found: Match | None) -> Match | None:
        """Decides a place that differs from a cell of the source with that name."""
        is_shared = self._settings and source in self._settings.share_sources and self._is_shared(statement.url)
        if not is_shared or self._snapshot.verdict_on(cell, statement) is not None:
            return found
        copies, probability = self._copies(statement), found.probability if found else 0
        return self._decide(doubt_of_source(cell, copies), found, abs(probability - STALE), len(copies) > 1)

    def _decide(self, doubt: Doubt, found: Match | None, certainty: float, keeps_if_unsure: bool) -> Match | None:
        if doubt.id not in self.answers:
            self.answers[doubt.id] = load_answer(self._snapshot.db, self._model, doubt.id)
        if not (answer := self.answers[doubt.id]):
            self.wanted[doubt] = min(certainty, self.wanted.get(doubt, 1))
            return found
        return found if answer is Answer.UNSURE and keeps_if_unsure else decided(found, answer)

    def _may_ask(self, one: Statement, other: Statement) -> bool:
        """Says whether both may be sent, and no person has judged them."""
        is_shared = self._is_shared(one.url) and self._is_shared(other.url)
        return is_shared and self._snapshot.verdict_on(one, other) is None

    def _is_reported(self, one: Statement, other: Statement) -> bool:
        """Says whether one drift, violation or mismatch has both places, so that no suspect would be shown."""
        ours, theirs = (self._alarms.get((each.url, each.href or each.part), set()) for each in (one, other))
        return not ours.isdisjoint(theirs)

    @cached_property
    def _alarms(self) -> dict[tuple[str, str], set[int]]:
        """The ids of the live alarms, by each page and text that they mark."""
        found = defaultdict(set)
        for stored in self._snapshot.findings(*ALARMS):
            for _, quote in stored.finding.places:
                for text in quote.marked:
                    found[quote.url, text].add(stored.id)
        return found

    def _is_shared(self, url: str) -> bool:
        return bool(self._settings and (site := self._snapshot.site_of(url)) and self._settings.shares(site))

    def _copies(self, statement: Statement) -> list[Statement]:
        """Gives the statement alone or, if many pages make it, the same few copies whichever of them it is."""
        if statement.framed:
            return [statement]
        before, after = statement.beside(COPY_TERMS)
        urls = self._snapshot.search(terms_query((*before, *statement.terms, *after)), COPY_PAGES)
        if len(urls) < MANY_COPIES:
            return [statement]
        pages = (self._repeating(statement, url) for url in sorted(urls) if self._is_shared(url))
        firsts = (next((each for each in page if is_copy(each, statement)), None) for page in pages)
        copies = list(islice(filter(None, firsts), MANY_COPIES))
        return copies if len(copies) == MANY_COPIES else [statement]

    def _repeating(self, statement: Statement, url: str) -> Iterable[Statement]:
        if statement.value:
            return self._snapshot.statements_on(url).stating(statement.value)
        return candidate.repeating(statement) if (candidate := self._snapshot.candidate(url)) else ()


def _may_state_it(case: EditCase, statement: Statement) -> bool:
    """Says whether a place that the built-in rules dropped is worth a question. Everyday words are, in a copy."""
    if case.sort in (EditSort.LINK, EditSort.REWORDING) or not speaks_for_today(statement, case.edit):
        return False
    return case.sort is not EditSort.PHRASE or len(case.edit.was.terms) > 1 or same_sentence(case.edit.was, statement)
