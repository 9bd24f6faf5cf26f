"""A site at one moment, held in memory, which answers the matcher's questions as the database does."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from pages.document import Document
from pages.keys import page_keys, statement_keys
from pages.page import Page
from pages.statement_table import StatementTable
from pages.statements import statements_of
from pages.words import fold

ORIGIN = "http://site.localhost/"
SURROUNDINGS = 12  # characters on each side of the old text that tell a labelled passage from others on its page


class Labelled(NamedTuple):
    """An edit, and another place that had its old text."""

    is_stale: bool
    edited_url: str
    edited_text: str
    url: str
    text: str
    old: str
    is_scored: bool = False  # it was read twice, so figures may rest on it

    def is_place(self, statement) -> bool:
        old, text, own, part = map(squeezed, (self.old, self.text, statement.text, statement.part))
        at = text.find(old)
        is_passage = text[max(at - SURROUNDINGS, 0) : at + len(old) + SURROUNDINGS] in own or (
            own in text and old in own
        )
        return statement.url == self.url and is_passage and bool(part) and (old in part or part in old)

    def is_edit(self, edit) -> bool:
        mine, theirs = squeezed(self.edited_text), squeezed(edit.was.text)
        return edit.url == self.edited_url and (theirs[:40] in mine or mine[5:45] in theirs)


class PageVersion:
    def __init__(self, path, body):
        self.page = Page(Document(ORIGIN + path, body))

    @cached_property
    def table(self):
        return StatementTable.of(statements_of(self.page))

    @cached_property
    def page_keys(self):
        return page_keys(self.page)

    @cached_property
    def statement_keys(self):
        return [statement_keys(row.statement) for row in self.table.rows]


class Build:
    def __init__(self, versions):
        self.versions = {version.page.url: version for version in versions}

    def statements_on(self, url):
        return self.versions[url].table

    def count_pages(self, query, most):
        return min(sum(not any(map(each.page_keys.isdisjoint, query)) for each in self.versions.values()), most)

    def statement_ids(self, query, limit=None):
        groups = [set().union(*(self._index[1].get(key, ()) for key in group)) for group in query]
        return sorted(set.intersection(*groups))[:limit] if groups else []

    def values_under(self, query, most):
        return ((number, self._index[0][number][0].value.key) for number in self.statement_ids(query, most))

    def copies_of(self, ids):
        return (iter(self._index[0][number]) for number in ids)

    def site_folder(self, url):
        return ORIGIN

    def verdict_on(self, one, other):
        return None

    @cached_property
    def _index(self):
        """The copies of each distinct statement, and the statements under each key."""
        copies, numbers, by_key = [], {}, defaultdict(list)
        for _, version in sorted(self.versions.items()):
            for (statement, *_), keys in zip(version.table.rows, version.statement_keys, strict=True):
                number = numbers.setdefault(statement.digest or id(statement), len(copies))
                if number == len(copies):
                    copies.append([])
                    for key in keys:
                        by_key[key].append(number)
                copies[number].append(statement)
        return copies, by_key


def squeezed(text):
    return "".join(fold(text).split())
