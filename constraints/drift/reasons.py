"""The sentences that say why two places were taken to be one fact."""

from constraints.drift.evidence import Evidence
from constraints.drift.likeness import same_wording, shared_words
from constraints.drift.tuning import WHOLE_PASSAGE
from pages.edits.edit import Excerpt
from pages.edits.vocabulary import is_unspaced
from pages.message import Message, say, say_count

LONGEST_NAMED = 50  # characters of an old or new text that a sentence quotes
NAMED_WORDS = 3


def named(excerpt: Excerpt) -> str:
    if excerpt.href:
        return "…" * (len(excerpt.href) > LONGEST_NAMED) + excerpt.href[-LONGEST_NAMED:]
    text = excerpt.value.written_out if excerpt.value else excerpt.part
    return text[:LONGEST_NAMED] + "…" * (len(text) > LONGEST_NAMED)


def copied(evidence: Evidence) -> Message:
    if same_wording(evidence.here, evidence.there):
        return say("These places said the same thing, word for word, until the edit.")
    return say("These places had the same words around the part that changed.")


def same_topic(evidence: Evidence) -> Message:
    if evidence.copy > WHOLE_PASSAGE and same_wording(evidence.here, evidence.there):
        return copied(evidence)
    old, words = named(evidence.edit.was), shared_words(evidence.here, evidence.there)
    if not words:
        return say("Both places gave “{old}”, beside the same other values.", old=old)
    if any(map(is_unspaced, words[:NAMED_WORDS])):  # pairs of characters are no words to a reader
        return say("Both places gave “{old}”, among the same words.", old=old)
    return say("Both places gave “{old}” when speaking of: {words}.", old=old, words=", ".join(words[:NAMED_WORDS]))


def summarised(evidence: Evidence) -> Message:
    return say("One place links to the other’s page, and both gave “{old}”.", old=named(evidence.edit.was))


def translated(evidence: Evidence) -> Message:
    return say("It is the same page in another language, and both gave “{old}”.", old=named(evidence.edit.was))


def former_contact(evidence: Evidence) -> Message:
    return say("“{old}” has left the edited page, and is still named as a contact.", old=named(evidence.edit.was))


def same_link(evidence: Evidence) -> Message:
    return say("These links had the same words and led to the same address, {old}.", old=named(evidence.edit.was))


def links_to_it(_: Evidence) -> Message:
    return say("These links lead to the edited page and call it by its old heading.")


def renamed(evidence: Evidence) -> Message:
    return say("The name “{old}” itself was changed, and these places still use it.", old=named(evidence.edit.was))


def unique(evidence: Evidence) -> Message:
    return say("“{old}” is unlikely to stand for anything but what the edit changed.", old=named(evidence.edit.was))


def same_list(shared: int) -> Message:
    return say_count(
        "These lists have {count} other item in common.", "These lists have {count} other items in common.", shared
    )
