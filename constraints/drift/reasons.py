"""The sentences that say why two places were taken to be one fact."""

from constraints.drift.evidence import same_wording, shared_words
from constraints.message import Message, say, say_count
from pages.edits import Edit, Excerpt, Setting
from pages.edits.vocabulary import is_unspaced

LONGEST_NAMED = 50  # characters of an old or new text that a sentence quotes
NAMED_WORDS = 3


def named(excerpt: Excerpt) -> str:
    if excerpt.href:
        return "…" * (len(excerpt.href) > LONGEST_NAMED) + excerpt.href[-LONGEST_NAMED:]
    return excerpt.part[:LONGEST_NAMED] + "…" * (len(excerpt.part) > LONGEST_NAMED)


def copied(here: Setting, there: Setting) -> Message:
    if same_wording(here, there):
        return say("These places said the same thing, word for word, until the edit.")
    return say("These places had the same words around the part that changed.")


def same_topic(edit: Edit, here: Setting, there: Setting) -> Message:
    words = shared_words(here, there)[:NAMED_WORDS]
    if not words:
        return say("Both places gave “{old}” beside the same other values.", old=named(edit.was))
    if here.label and any(map(is_unspaced, words)):  # pairs of characters are not words to a reader
        words = [here.label]
    return say("Both places gave “{old}” when speaking of: {words}.", old=named(edit.was), words=", ".join(words))


def translated(edit: Edit) -> Message:
    return say("It is the same page in another language, and both gave “{old}”.", old=named(edit.was))


def summarised(edit: Edit) -> Message:
    return say("One place links to the other’s page, and both gave “{old}”.", old=named(edit.was))


def former_contact(edit: Edit) -> Message:
    return say("“{old}” was replaced on the edited page, and is still named as a contact.", old=named(edit.was))


def unique(edit: Edit) -> Message:
    return say("“{old}” belongs to one thing only, and the edit replaced it.", old=named(edit.was))


def same_link(edit: Edit) -> Message:
    return say("These links had the same words and led to the same address, {old}.", old=named(edit.was))


def links_to_it(edit: Edit) -> Message:
    return say("These links lead to the edited page and call it by its old heading.")


def same_list(shared: int) -> Message:
    return say_count(
        "These lists have {count} other item in common.", "These lists have {count} other items in common.", shared
    )
