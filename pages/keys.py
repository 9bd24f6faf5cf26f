"""Makes the keys by which the index finds the pages that have some words, a value or a link."""

import re
from collections.abc import Iterable
from enum import StrEnum

from xxhash import xxh3_64_hexdigest, xxh32_hexdigest

from pages.caches import PASSAGES, text_cache
from pages.page import Page
from pages.statements import Force, Statement
from pages.targets import anchor_of, target_of
from pages.terms import Term, meanings_in, meanings_of, terms_of, values_of
from pages.values import Value, ValueKind
from pages.vocabulary import spellings
from pages.words import UNSPACED, fold, words

# A page matches if it has at least one key of every group. A key is one run of letters or digits.
Query = tuple[frozenset[str], ...]

MOST_WORDS = 12  # words of a label that are indexed
PHRASE = 2  # terms on one side of a value that are indexed together
SUBJECT = "s"  # the first letter of the key for a word of a heading or title

_WORD_BEFORE = re.compile("[A-Za-z_/#]")
_WORD_AFTER = re.compile(r"(?!(?:st|nd|rd|th)\b)[A-Za-z_/]")
_SIGNS = str.maketrans("=+#", "012")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MAY_BE_PART = (ValueKind.NUMBER, ValueKind.VERSION, ValueKind.WEEKDAY)  # of a longer value, as a year is of a date


class Clue(StrEnum):
    """The first letter of a key that a statement may share with another statement of its fact.

    Numbers without a unit have clues of their own, since they are many and most of them are no fact at all.
    """

    WORD = "w"  # one word of the label
    LABEL = "a"  # all the words of the label together
    PHRASE = "p"  # the terms just before the value, or just after it
    COMPANY = "c"  # a value right beside this one
    NOUN = "n"  # a word next to a number, or in the label that the markup gives it
    NUMBER_LABEL = "m"
    NUMBER_PHRASE = "q"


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
    subject = sorted(statement.subject_words - statement.label_words)[:MOST_WORDS]
    return [
        *dict.fromkeys(map(_value_key, (statement.value, *statement.value.others))),
        label_key(statement, ""),  # this key names the kind of value
        *label_keys(statement),
        *(subject_key(statement, word) for word in subject),
        *_clue_keys(statement),
    ]


def label_keys(statement: Statement) -> list[str]:
    """Returns a key for each word of a statement's label. Labels of different kinds of value share none."""
    return [label_key(statement, word) for word in sorted(statement.label_words)[:MOST_WORDS]]


def says_enough(statement: Statement) -> bool:
    """Says whether a statement can be compared with one of another value. Code cannot, nor a number with no noun."""
    context = statement.context
    if context.is_code or not (value := statement.value):
        return False
    if not _is_bare_number(value):
        return True
    (start, end), before = statement.span, statement.sentence[0][:1]
    if value.is_year:  # it counts only as the year of an edition, after that edition's name
        return any(statement.live[term.start].isupper() and not term.value for term in before)
    is_in_word = _WORD_BEFORE.match(statement.live, max(start - 1, 0), start) or _WORD_AFTER.match(statement.live, end)
    return not is_in_word and bool(context.label or _nouns(statement))


def _clue_keys(statement: Statement) -> list[str]:
    """Returns the keys by which statements of the same fact with another value find this one. See `Clue`."""
    if statement.force not in (Force.CURRENT, Force.PAST) or not says_enough(statement):
        return []
    assert statement.value
    is_bare = _is_bare_number(statement.value)
    own = _nouns(statement) | meanings_of(statement.context.label, statement.language) if is_bare else None
    said = sorted(statement.label_words if own is None else own)[:MOST_WORDS]
    keys = [(Clue.NOUN if is_bare else Clue.WORD) + label_key(statement, word) for word in said]
    keys += sorted(company_keys(statement))
    texts = [
        (Clue.NUMBER_PHRASE if is_bare else Clue.PHRASE, [side, *(term.key for term in terms[:PHRASE])])
        for side, terms in zip("<>", statement.sentence, strict=True)
        if len(terms) >= PHRASE and meanings_in(terms[:PHRASE])
    ]
    if len(statement.label_words) > (not is_bare):  # a label of one word has its key already
        texts.append((Clue.NUMBER_LABEL if is_bare else Clue.LABEL, sorted(statement.label_words)))
    family = statement.value.family
    return keys + [clue + xxh32_hexdigest(" ".join((family, *text)).encode(errors="replace")) for clue, text in texts]


def _is_bare_number(value: Value) -> bool:
    return value.family is ValueKind.NUMBER and not value.unit


def _nouns(statement: Statement) -> frozenset[str]:
    """Returns the meanings of the nearest word on each side of a value, which say what a number counts."""
    before, after = (meanings_in(side[:1]) or meanings_in(side[1:2]) for side in statement.sentence)
    return before | after


def company_keys(statement: Statement) -> set[str]:
    """Returns a key for each value right beside a statement's own, such as the other end of its range."""
    beside = (term.value for side in statement.sentence for term in side[:2] if term.value)
    return {Clue.COMPANY + label_key(statement, _value_key(value)) for value in beside if not value.is_year}


def subject_key(statement: Statement, word: str) -> str:
    return SUBJECT + label_key(statement, word)


def label_key(statement: Statement, word: str) -> str:
    assert statement.value
    return f"l{statement.value.family[:2]}{word.translate(_SIGNS)}"
