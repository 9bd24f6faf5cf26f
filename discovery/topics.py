"""What a value is about, so that its copies can be told from other facts with the same value."""

from functools import lru_cache
from itertools import chain, islice, zip_longest

from discovery.tuning import SHORT_LINE, TOPIC_REACH, TOPIC_WORDS
from pages.context import context_of
from pages.edits.terms import terms_of
from pages.edits.vocabulary import meaning, topic_words
from pages.elements import Passage
from pages.values import Value

BESIDE = 20  # characters


def topic_of(passage: Passage, value: Value) -> bytes:
    """The meanings of the nearest words, then of its label and heading, with spaces between."""
    text = passage.live
    before = _meanings(text[max(value.start - TOPIC_REACH, 0) : value.start])
    after = _meanings(text[value.end : value.end + TOPIC_REACH])
    context = context_of(passage)
    above = [context.label, context.column]
    if len(text) <= SHORT_LINE and not context.label:
        above += (line.live for line in reversed(passage.page.passages[max(passage.index - 2, 0) : passage.index]))
    around = (_meanings(line[:TOPIC_REACH]) for line in (*above, context.heading))
    found = filter(None, chain(*zip_longest(reversed(before), after), *around))
    return " ".join(islice(dict.fromkeys(found), TOPIC_WORDS)).encode(errors="replace")


def words_beside(text: str, value: Value) -> set[str]:
    """The meanings of the last word before it and the first after it, or of its unit."""
    before = _meanings(text[max(value.start - BESIDE, 0) : value.start])
    return {*before[-1:], *_meanings(text[value.start : value.end + BESIDE])[:1]}


@lru_cache(maxsize=1 << 14)
def _meanings(text: str) -> tuple[str, ...]:
    return tuple(meaning(word) for term in terms_of(text) for word in topic_words(term.key))
