"""Makes the keys by which the index finds the pages that have some words, a value or a link."""

import re
from collections.abc import Iterable

from xxhash import xxh3_64_hexdigest

from pages.caches import PASSAGES, text_cache
from pages.page import Page
from pages.statements import Statement
from pages.targets import anchor_of, target_of
from pages.terms import Term, terms_of, values_of
from pages.values import Value, ValueKind
from pages.vocabulary import spellings
from pages.words import UNSPACED, fold, words

# A page matches if it has at least one key of every group. A key is one run of letters or digits.
Query = tuple[frozenset[str], ...]

MOST_WORDS = 12  # words of a label that are indexed

_SIGNS = str.maketrans("=+#", "012")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MAY_BE_PART = (ValueKind.NUMBER, ValueKind.VERSION, ValueKind.WEEKDAY)  # of a longer value, as a year is of a date


def page_keys(page: Page) -> set[str]:
    """Returns the keys of all that a page says, its metadata included, and of where it links to."""
    keys = {target_key(target) for link in page.links if (target := target_of(link))}
    keys |= {
        anchor_key(target, name) for link in page.links if (name := anchor_of(link)) and (target := target_of(link))
    }
    return keys.union(*(line_keys(line, page.language) for part in page.parts for line in set(part.live.split("\n"))))


@text_cache(PASSAGES)  # a template's lines are on every page
def line_keys(line: str, language: str) -> frozenset[str]:
    keys = set(words(line))
    if not line.isascii():  # folding can join what stands apart, as in `10²`
        keys.update(word for term in terms_of(line, language) if not term.value for word in words(term.key))
        keys.update(_UNSPACED.findall(fold(line)))
    for value in values_of(line, language):
        keys |= value_keys(value)
        if value.kind is ValueKind.DATE and value.year:
            keys.add(_month_key(value))
    return frozenset(keys)


def value_keys(value: Value) -> frozenset[str]:
    """Returns a key for each reading of a value. All the value's spellings share these keys."""
    return frozenset(map(_value_key, (value, *value.others)))


def target_key(target: str) -> str:
    return "link" + xxh3_64_hexdigest(target.encode(errors="replace"))


def anchor_key(target: str, name: str) -> str:
    return target_key(f"{target}#{name}")


def text_query(text: str, language: str = "") -> Query:
    """Builds a query that matches every page with the text's words, and with its values in any spelling."""
    return terms_query(terms_of(text, language))


def terms_query(terms: Iterable[Term]) -> Query:
    groups = (
        group
        for term in terms
        for group in ([_value_group(term.value)] if term.value else map(spellings, words(term.key)))
    )
    return tuple(dict.fromkeys(groups))


def _value_group(value: Value) -> frozenset[str]:
    """Returns the keys that match a value. A phone number or e-mail address also matches as a link's target."""
    if value.kind in (ValueKind.EMAIL, ValueKind.PHONE):
        return value_keys(value) | {target_key(f"{value.kind}:{value.key}")}
    return value_keys(value).union(words(value.text)[:1] if value.kind in _MAY_BE_PART else ())


def _value_key(value: Value) -> str:
    if value.kind is ValueKind.DATE:
        return f"0d{value.month}x{value.day}" if value.day else _month_key(value)
    key = value.key if value.amount is None or value.kind is ValueKind.VERSION else f"{value.amount.normalize():f}"
    return "0v" + key.replace(".", "d") if key.replace(".", "").isdecimal() else target_key(f"={key}")


def _month_key(date: Value) -> str:
    return f"0m{date.year}x{date.month}"


def statement_keys(statement: Statement) -> list[str]:
    """Returns the keys of a statement's value, with the main one first, and then those of its label and subject."""
    assert statement.value
    return [*dict.fromkeys(map(_value_key, (statement.value, *statement.value.others))), *topic_keys(statement)]


def label_keys(statement: Statement) -> list[str]:
    """Returns a key for each word of a statement's label. Labels of different kinds of value share none."""
    return [label_key(statement, word) for word in sorted(statement.label_words)[:MOST_WORDS]]


def topic_keys(statement: Statement) -> list[str]:
    """Returns the keys of a statement's label, of its subject and of the values beside it."""
    subject = sorted(statement.subject_words - statement.label_words)[:MOST_WORDS]
    return [
        label_key(statement, ""),  # this key names the kind of value
        *label_keys(statement),
        *(subject_key(statement, word) for word in subject),
        *sorted(company_keys(statement)),
    ]


def company_keys(statement: Statement) -> set[str]:
    """Returns a key for each value right beside a statement's own, such as the other end of its range."""
    beside = (term.value for side in statement.sentence for term in side[:2] if term.value)
    return {"c" + label_key(statement, _value_key(value)) for value in beside if not value.is_year}


def subject_key(statement: Statement, word: str) -> str:
    return "s" + label_key(statement, word)


def label_key(statement: Statement, word: str) -> str:
    assert statement.value
    return f"l{statement.value.family[:2]}{word.translate(_SIGNS)}"
