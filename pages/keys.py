"""The keys by which the index finds the pages that may state something."""

from pages.values import Value
from pages.words import words

# A page matches if it has at least one key of every group. A key is one run of letters or digits.
Query = tuple[frozenset[str], ...]


def index_keys(text: str) -> set[str]:
    """The keys of a page's whole text. This runs for every page crawled, so it parses no values."""
    return set(words(" ".join(set(text.split()))))


def words_query(text: str) -> Query:
    """Matches every page that has all words of the text."""
    return tuple(frozenset({word}) for word in dict.fromkeys(words(text)))


def value_query(value: Value) -> Query:
    """Matches every page that states the value, in any spelling."""
    return words_query(value.text)
