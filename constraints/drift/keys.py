"""The keys by which the index finds the pages that may still state what an edit replaced."""

from collections.abc import Iterable
from typing import NamedTuple

from constraints.drift.nature import nature_of
from constraints.drift.tuning import COPY_TERMS, MOST_KEYS
from pages.edits.edit import Change, Edit, Listing
from pages.edits.terms import Term, terms_of
from pages.keys import Query, value_query, words_query
from pages.values import link_value
from pages.words import fold


class Keys(NamedTuple):
    old: tuple[Query, ...]  # every page that states the old fact matches one of these
    narrowings: tuple[Query, ...]  # where those are too many: what a stale page is likely to have besides


def keys(edit: Edit) -> Keys:
    was, setting, wording = edit.was, edit.setting, wording_query(edit)
    if edit.listing:
        others = tuple(_item_query(edit, item) for item in (*edit.listing.before[:2], *edit.listing.after[:2]))
        return Keys(tuple(_item_query(edit, item) for item in anchors(edit, edit.listing)), (sum(others, ()),))
    old = query_for(was.terms)
    if nature_of(edit).needs_copy:
        return Keys((old + wording,), ())
    words = sorted(setting.name) + sorted(setting.near) + sorted(setting.heading) + sorted(setting.subject)
    topics = [words_query(word) for word in dict.fromkeys(words) if ":" not in word][:MOST_KEYS]
    target = was.href and link_value(was.href, edit.url)
    # The index has no key for a link to a page of the same site, so the link's words stand in.
    return Keys(
        (value_query(target), old) if target else (old,),
        (wording, *([sum(topics[: len(setting.name)], ())] if len(setting.name) > 1 else []), *topics),
    )


def wording_query(edit: Edit) -> Query:
    """Matches a copy of the edited passage, whatever it has in place of the fact."""
    before, after = edit.was.beside(COPY_TERMS)
    introduction = edit.setting.label or edit.setting.neighbours[0]
    return query_for((*before, *after)) or query_for(terms_of(introduction, edit.was.language))


def peer_queries(edit: Edit) -> list[Query]:
    """Match pages that may be made from the same template as the edited one, the likeliest first."""
    wording = wording_query(edit)
    return [wording + _item_query(edit, edit.setting.neighbours[1]), wording] if wording else []


def anchors(edit: Edit, listing: Listing) -> tuple[str, ...]:
    """The items by which a list is looked for: the one removed, or those on each side of the one added."""
    return (fold(edit.was.part),) if edit.change is Change.REMOVED else (*listing.before[:1], *listing.after[:1])


def query_for(terms: Iterable[Term]) -> Query:
    """Matches any text that has these terms, with its values in any spelling."""
    queries = (value_query(term.value) if term.value else words_query(term.key) for term in terms)
    return tuple(dict.fromkeys(group for query in queries for group in query))[:MOST_KEYS]


def _item_query(edit: Edit, item: str) -> Query:
    return query_for(terms_of(item, edit.was.language))
