"""The keys by which the index finds the pages that may still state what an edit replaced."""

from collections.abc import Iterable
from typing import NamedTuple

from constraints.drift.nature import nature_of
from constraints.drift.tuning import COPY_TERMS, MOST_KEYS
from pages.edits.edit import Change, Edit, Listing
from pages.edits.setting import Setting
from pages.edits.terms import Term, terms_of
from pages.edits.vocabulary import INCIDENTAL, forms_of, meaning
from pages.keys import Query, value_query, words_query
from pages.phrases import in_any_spelling
from pages.values import link_value
from pages.words import fold, words


class Keys(NamedTuple):
    old: tuple[Query, ...]  # every page that states the old fact matches one of these
    narrowings: tuple[Query, ...]  # where those are too many: what a copy has besides, then what other pages may


def keys(edit: Edit) -> Keys:
    if listing := edit.listing:
        others = (_text_query(edit, item) for item in (*listing.before[:2], *listing.after[:2]))
        return Keys(tuple(_text_query(edit, item) for item in anchors(edit, listing)), (sum(others, ()),))
    old, wording = _query(edit.was.terms), wording_query(edit)
    if nature_of(edit).needs_copy:
        return Keys((old + wording,), ())
    target = edit.was.href and link_value(edit.was.href, edit.url)
    # The index has no key for a link to a page of the same site, so the link's words stand in.
    return Keys((value_query(target), old) if target else (old,), (wording, *_topic_queries(edit.setting)))


def wording_of(edit: Edit) -> tuple[Term, ...]:
    """What a copy of the edited passage says around the fact or, if that stands alone, before it."""
    before, after = edit.was.beside(COPY_TERMS)
    return (*before, *after) or terms_of(edit.setting.label or edit.setting.neighbours[0], edit.was.language)


def wording_query(edit: Edit) -> Query:
    return _query(wording_of(edit))


def peer_queries(edit: Edit) -> list[Query]:
    """Match pages that may be made from the same template as the edited one, the likeliest first."""
    if not (wording := wording_query(edit)):
        return []
    further = (key for key in (*edit.setting.before, *edit.setting.after) if ":" not in key)
    wording += in_any_spelling(words_query(" ".join(further)))
    return [wording + _text_query(edit, edit.setting.neighbours[1]), wording]


def anchors(edit: Edit, listing: Listing) -> tuple[str, ...]:
    """The items by which a list is looked for: the one removed, or those on each side of the one added."""
    return (fold(edit.was.part),) if edit.change is Change.REMOVED else (*listing.before[:1], *listing.after[:1])


def _topic_queries(setting: Setting) -> list[Query]:
    """One for each word of its setting. Those of its clause are also asked for in their other forms, and together."""
    parts = (setting.name, setting.near, setting.heading, setting.subject)
    topics = list(dict.fromkeys(word for part in parts for word in sorted(part) if ":" not in word))[:MOST_KEYS]
    clause = (word for topic in topics if topic in setting.near for word in words(topic))
    forms = tuple(forms_of(word) for word in clause if meaning(word) not in INCIDENTAL)
    queries = [words_query(" ".join(sorted(setting.name))), forms, *map(words_query, topics), *zip(forms)]
    return list(filter(None, dict.fromkeys(queries)))


def _query(terms: Iterable[Term]) -> Query:
    """Matches any text that has these terms, with its values in any spelling."""
    queries = (value_query(term.value) if term.value else words_query(term.key) for term in terms)
    return in_any_spelling(tuple(dict.fromkeys(group for query in queries for group in query))[:MOST_KEYS])


def _text_query(edit: Edit, text: str) -> Query:
    return _query(terms_of(text, edit.was.language))
