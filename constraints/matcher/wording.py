"""Puts into plain words what a statement is about, and why two statements were taken to be one fact."""

import re

from constraints.findings import cut
from constraints.matcher.pair import Pair, copied_words, in_any_language, same_passage, same_sentence
from pages.message import Message, say
from pages.statements import CONTACTS, Statement
from pages.targets import target_at
from pages.terms import meanings_of
from pages.values import ValueKind
from pages.vocabulary import DEADLINE, telling

LONGEST_NAMED = 50  # characters of a value, name or label that a sentence quotes
LONGEST_TOPIC = 40  # characters that still leave room for the values in a subject line
MANY_COPIED = 2  # telling words that run on unchanged beside a value, from which it was copied

_CUT_WORD = re.compile(r"^…\w{0,15},? | \w{0,15}…$")

VERBATIM = say("Apart from what differs, these places say the same, word for word.")


def named(statement: Statement) -> str:
    """A statement's value, name or link target, short enough for a sentence."""
    if statement.href:
        return "…" * (len(statement.href) > LONGEST_NAMED) + statement.href[-LONGEST_NAMED:]
    return shortened(statement.value.written_out if statement.value else statement.part)


def described(statement: Statement) -> Message:
    """Says what a statement is, to open a sentence with: its label, or else its kind and the words nearest to it."""
    label, context = statement.label, statement.context
    is_title = label in (context.label, context.companion) or f"{label}:" in statement.text.replace("：", ":")
    if 0 < len(label) <= LONGEST_TOPIC and (is_title or " · " in label) and any(map(str.isalpha, label)):
        return say("“{label}”", label=label)
    kind = _kind_of(statement)
    if statement.value and statement.value.kind is ValueKind.NUMBER and (counted := statement.clause[1][:2]):
        label = statement.live[counted[0].start : counted[-1].end]
    if statement.value and telling(meanings_of(label, statement.language)) and DEADLINE not in statement.label_words:
        is_lead = bool(statement.clause[0]) and label in statement.live[: statement.span[0]]
        words = cut(label, [(len(label), len(label))] if is_lead else [], LONGEST_TOPIC)[0]
        words = _CUT_WORD.sub("…", words)
        return say("{kind} (“{words}”)", kind=kind, words=words)
    return kind


def reason_for(pair: Pair) -> Message:
    """The plainest thing that two statements have in common. Every sentence is true of them as it stands."""
    one, other = pair.one, pair.other
    if same_passage(one, other) and meanings_of(one.live) and any(one.sentence):
        return VERBATIM
    if (same_sentence(one, other) and any(one.sentence)) or copied_words(one, other) >= MANY_COPIED:
        return say("These places have the same words around what differs.")
    if one.url != other.url and in_any_language(one.url) == in_any_language(other.url):
        return say("These places are on the same page in two languages.")
    if one.url != other.url and any(target_at(b.url) in a.context.links for a, b in pair.both_ways if not a.framed):
        return say("One of these places links to the other’s page.")
    if one.label and one.label.casefold() == other.label.casefold():
        return say("Both places are labelled “{label}”.", label=shortened(one.label))
    if one.label and other.label and any(a.label_words & b.all_words for a, b in pair.both_ways):
        return say(
            "“{one}” and “{other}” seem to be about the same thing.",
            one=shortened(one.label),
            other=shortened(other.label),
        )
    if pair.edit and (not one.value or one.value.kind in CONTACTS):
        return say("“{old}” is unlikely to stand for anything else on these pages.", old=named(one))
    return say("These places stand among the same words or values.")


def _kind_of(statement: Statement) -> Message:
    match statement.value and statement.value.kind:
        case ValueKind.DATE:
            return say("A deadline") if DEADLINE in statement.label_words else say("A date")
        case ValueKind.WEEKDAY:
            return say("A weekday")
        case ValueKind.TIME:
            return say("A time")
        case ValueKind.MONEY:
            return say("An amount")
        case ValueKind.PHONE:
            return say("A phone number")
        case ValueKind.EMAIL:
            return say("An e-mail address")
        case ValueKind.VERSION:
            return say("A version")
        case ValueKind.NUMBER:
            return say("A number")
    return say("A name") if statement.is_name else say("The wording")


def shortened(text: str) -> str:
    """Cuts a value, name or label to the length that a sentence quotes."""
    return cut(text, (), LONGEST_NAMED)[0]
