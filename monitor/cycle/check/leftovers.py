"""Finds the places that still state what edits replaced: values among the statements, the rest in the pages' text."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from constraints.drift.candidate import Candidate, has_old_value, phrase_of
from constraints.drift.judge import EditCase, is_past, judge, judge_lists, list_queries, speaks_for_today
from constraints.drift.places import Leftover, quote_leftover
from constraints.drift.sorts import EditSort
from constraints.findings import quote
from constraints.kinds import PlaceState
from constraints.matcher.match import STALE, Match
from constraints.matcher.pair import count_values, in_any_language
from monitor.findings.snapshot import Snapshot
from pages.edits.edit import Edit
from pages.keys import Query, label_key, label_keys, subject_key, target_key, terms_query, text_query, value_keys
from pages.statements import CONTACTS, Statement
from pages.targets import target_of
from pages.urls import normalised

COMMON = 200  # statements or pages with the old text, from which a place must have something more in common with it
FIELD_VALUES = 3  # values under one label, from which a template fills it in for each page
MOST_POSSIBLE = 20  # places that are listed as possible for one edit; nobody checks more
COPY_TERMS = 4  # terms on each side of a phrase, by which the index finds copies of its sentence


class Search:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def leftovers(self, cases: Sequence[EditCase], within: Collection[str] | None = None) -> list[list[Leftover]]:
        """Finds the places that each case left behind, on all pages or on some. Each page is parsed at most once."""
        matches: dict[str, list[tuple[int, Statement, Match]]] = defaultdict(list)
        unread: dict[str, list[int]] = defaultdict(list)
        self._snapshot.opinions.expect(cases)
        for number, case in enumerate(cases):
            if case.sort is EditSort.VALUE:
                for statement, found in _likeliest(list(self._judge_statements(case, within))):
                    matches[statement.url].append((number, statement, found))
            else:
                for url in self._pages_with_old_text(case):
                    if (within is None or url in within) and self._may_be_stale(url):
                        unread[url].append(number)
        results: list[list[Leftover]] = [[] for _ in cases]
        for url in sorted({*matches, *unread}):
            if candidate := self._snapshot.candidate(url):
                for number, statement, found in matches[url]:
                    results[number].append(self._leftover(cases[number].edit, statement, found, candidate))
                for number in unread[url]:
                    results[number] += self._judge_page(cases[number], candidate)
        return [_with_best_possible(leftovers) for leftovers in results]

    def is_past(self, statement: Statement, edit: Edit) -> bool:
        site = self._snapshot.site_of(statement.url)
        return not (site and site.keeps_current(statement.url)) and is_past(statement, edit, self._snapshot.now.year)

    def _judge(self, case: EditCase, statement: Statement) -> Match | None:
        return self._review(case, statement, judge(case, statement, self._snapshot))

    def _review(self, case: EditCase, statement: Statement, found: Match | None) -> Match | None:
        """Lets a language model decide, if there is one. A record of the past is set aside whatever it would say."""
        opinions = self._snapshot.opinions
        is_open = opinions.is_on and not self.is_past(statement, case.edit)
        return opinions.on_edit(case, statement, found) if is_open else found

    def _may_be_stale(self, url: str) -> bool:
        """Says whether a page may be given a new place in a finding. One that is gone or exempt may not."""
        state = self._snapshot.state(url)
        return bool(state and not state.gone_since and not self._snapshot.is_exempt(url))

    def _judge_statements(self, case: EditCase, within: Collection[str] | None) -> Iterator[tuple[Statement, Match]]:
        """Judges the statements with an edit's old value. One that many pages share, as in a footer, is judged once."""
        for copies in self._with_old_value(case.edit, within):
            statements = (each for each in copies if self._may_be_stale(each.url))
            first = next(statements, None)
            if first and has_old_value(first, case.edit) and (found := self._judge(case, first)):
                yield from ((statement, found) for statement in (first, *statements))

    def _with_old_value(self, edit: Edit, within: Collection[str] | None) -> Iterator[Iterator[Statement]]:
        snapshot, was = self._snapshot, edit.was
        assert was.value
        value = (value_keys(was.value),)
        if was.value.kind in CONTACTS or len(snapshot.statement_ids(value, COMMON + 1)) <= COMMON:
            yield from snapshot.copies_of(snapshot.statement_ids(value), within)
            return
        ids = set()
        for word in sorted(was.label_words | was.subject_words):
            keys = frozenset({label_key(was, word), subject_key(was, word)})
            if len(some := snapshot.statement_ids((*value, keys), COMMON + 1)) <= COMMON:
                ids.update(some)
        label = tuple(frozenset({key}) for key in label_keys(was))
        if label and count_values(snapshot, label, COMMON) < FIELD_VALUES + bool(edit.now.value):
            ids.update(snapshot.statement_ids(value + label))
        yield from snapshot.copies_of(ids, within)
        for url in self._related_pages(edit):
            if within is None or url in within:
                yield from (iter([each]) for each in snapshot.statements_on(url).stating(was.value)[:COMMON])

    def _related_pages(self, edit: Edit) -> set[str]:
        """Returns the edited page, its translations and its card's page, which need no word in common with the edit."""
        page, own = self._snapshot.page(edit.url), in_any_language(edit.url)
        links = (link for link in (page.links if page else ()) if link.url)
        urls = {
            k.url for k in links if k.url and (in_any_language(k.url) == own or target_of(k) in edit.was.context.links)
        }
        states = map(self._snapshot.state, filter(None, map(normalised, urls)))
        return {edit.url, *(state.url for state in states if state)}

    def _pages_with_old_text(self, case: EditCase) -> set[str]:
        edit, was = case.edit, case.edit.was
        wording = terms_query(term for side in was.beside(COPY_TERMS) for term in side)
        if edit.listing:
            others = (*edit.listing.before[:2], *edit.listing.after[:2])
            queries, narrowing = list_queries(edit, edit.listing), [text_query(" ".join(others), was.language)]
        elif was.target:
            queries, narrowing = [(frozenset({target_key(was.target)}),)], [terms_query(was.terms)]
        elif case.sort.needs_copy and case.sort is not EditSort.BLANK:
            sentence = terms_query(term for side in was.sentence for term in side[:COPY_TERMS])
            queries, narrowing = [terms_query(was.terms) + (sentence if was.part else wording)], []
        else:
            name = (
                terms_query(was.terms) if any(t.value for t in was.terms) else phrase_of(was.part, was.language).query
            )
            queries, narrowing = [name], [wording, text_query(was.label, was.language)]
        return {url for query in queries for url in self._narrowed(query, narrowing)}

    def _narrowed(self, query: Query, narrowings: list[Query]) -> list[str]:
        if not narrowings or self._snapshot.count_pages(query, COMMON + 1) <= COMMON:
            return self._snapshot.search(query)
        return [url for narrowing in narrowings for url in self._snapshot.search(query + narrowing)]

    def _judge_page(self, case: EditCase, candidate: Candidate) -> Iterator[Leftover]:
        edit = case.edit
        if edit.listing:
            for copy, statement, built_in in judge_lists(edit, edit.listing, candidate):
                if speaks_for_today(statement, edit) and (found := self._review(case, statement, built_in)):
                    quoted = replace(quote(copy.part, [copy.mark]), instead=(edit.now.part,), remark=found.remark)
                    yield Leftover(
                        replace(quoted, probability=found.probability), self.is_past(statement, edit), found.reason
                    )
            return
        for statement in candidate.repeating(edit.was):
            if weighed := self._judge(case, statement):
                yield self._leftover(edit, statement, weighed, candidate)

    def _leftover(self, edit: Edit, statement: Statement, found: Match, candidate: Candidate) -> Leftover:
        quoted = quote_leftover(statement, candidate.page, edit, found.probability, found.remark)
        return Leftover(quoted, self.is_past(statement, edit), found.reason)


def _with_best_possible(leftovers: list[Leftover]) -> list[Leftover]:
    """Leaves out the possible places past the likeliest few, and keeps the order of the rest."""
    possible = sorted((each for each in leftovers if each.state is PlaceState.POSSIBLE), key=lambda e: -e.probability)
    surplus = set(map(id, possible[MOST_POSSIBLE:]))
    return [each for each in leftovers if id(each) not in surplus]


def _likeliest(matches: list[tuple[Statement, Match]]) -> list[tuple[Statement, Match]]:
    """Keeps all the stale matches and the best of the possible, so that the others' pages need not be parsed."""
    matches.sort(key=lambda each: -each[1].probability)
    return matches[: sum(found.probability >= STALE for _, found in matches) + MOST_POSSIBLE]
