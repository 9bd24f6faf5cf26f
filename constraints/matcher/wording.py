"""Puts into plain words what a statement is about, and why two statements were taken to be one fact."""

from collections.abc import Sequence
from dataclasses import replace

from constraints.findings import Quote, cut
from constraints.matcher.pair import Pair, in_any_language
from pages.message import Message, say
from pages.statements import CONTACTS, Statement
from pages.targets import target_at
from pages.terms import meanings_in, meanings_of, terms_of
from pages.values import ValueKind
from pages.vocabulary import DEADLINE, telling
from pages.words import words

LONGEST_NAMED = 50  # characters of a value, name or label that a sentence quotes
LONGEST_TOPIC = 40  # characters that still leave room for the values in a subject line
WORDS_AROUND = 3  # words on each side of a value that must be the same for the wording to count as copied

VERBATIM = say("Apart from what differs, these places say the same, word for word.")
_LINKED = say("One of these places links to the other’s page.")
_ALIKE = say("These places seem to state the same fact, going by the words and values around them.")


def named(statement: Statement) -> str:
    """Returns a statement's value, name or link target, short enough for a sentence."""
    if statement.href:
        return "…" * (len(statement.href) > LONGEST_NAMED) + statement.href[-LONGEST_NAMED:]
    return shortened(statement.value.written_out if statement.value else statement.part)


def described(statement: Statement, kind: Message | None = None) -> Message:
    """Says what a statement is about, to open a sentence with.

    That is its label, if the page sets that apart. Otherwise it is the kind of value, with the first of these that
    says which value is meant: the words beside it, its heading, and the title of its page.
    """
    if statement.framed and not statement.value:  # what stands beside an entry of a menu is another entry
        statement = replace(statement, context=statement.context._replace(companion=""))
    label, context = statement.label, statement.context
    is_set_apart = label in (context.label, context.companion) or f"{label}:" in statement.text.replace("：", ":")
    if not kind and len(label) <= LONGEST_TOPIC and (is_set_apart or " · " in label) and _tells(label, statement):
        return say("“{label}”", label=label)
    kind = kind or _kind_of(statement)
    beside = [_topic(text, statement) for text in _words_beside(statement)]
    if topic := next((text for text in beside if _tells(text, statement)), None):
        return say("{kind} (“{words}”)", kind=kind, words=topic)
    if topic := next(filter(None, beside), None):  # it names only a kind of fact, as "Price" does
        kind = say("“{label}”", label=topic) if is_set_apart else kind
    for text in (context.heading, context.section):
        if _tells(text, statement):
            return say("{kind} under “{heading}”", kind=kind, heading=cut(text, (), LONGEST_TOPIC)[0])
    if statement.framed:
        return say("{kind} in a menu or footer", kind=kind)
    title = cut(context.title, (), LONGEST_TOPIC)[0]
    return say("{kind} on “{title}”", kind=kind, title=title) if title else kind


def _words_beside(statement: Statement) -> list[str]:
    """Lists the texts next to a statement that may say what it is, the likeliest first."""
    context, (left, right) = statement.context, statement.clause
    sides = (side and statement.live[side[0].start : side[-1].end] for side in (left[::-1], right, right[:2]))
    before, after, counted = (text or "" for text in sides)
    is_count = statement.value and statement.value.kind is ValueKind.NUMBER  # whose noun follows it
    label = "" if statement.label == context.heading else statement.label
    link = statement.link_words if statement.link_words not in (statement.href or "") else ""
    return [link, counted if is_count else "", label, before, after, context.label, context.column, context.companion]


def _topic(text: str, statement: Statement) -> str:
    """Cuts a text to whole words that fit a subject line, without words such as "the" and "is" at its ends."""
    terms = [term for term in terms_of(text, statement.language) if meanings_in([term])]
    if terms and text in statement.live[: statement.span[0]]:  # the words nearest to the value say most
        terms = [term for term in terms if terms[-1].end - term.start <= LONGEST_TOPIC] or terms[-1:]
    else:
        terms = [term for term in terms if term.end - terms[0].start <= LONGEST_TOPIC] or terms[:1]
    return cut(" ".join(text[terms[0].start : terms[-1].end].split()), (), LONGEST_TOPIC)[0] if terms else ""


def _tells(text: str, statement: Statement) -> bool:
    """Says whether a text tells which fact is meant, and does more than name its kind or repeat its value."""
    return bool(telling(meanings_of(text, statement.language) - meanings_in(statement.terms)))


def reason_for(pair: Pair) -> Message:
    """Says what ties two statements together. `reason_for_all` says it better where their quotes show it."""
    one, other = pair.one, pair.other
    if one.url != other.url and any(target_at(b.url) in a.context.links for a, b in pair.both_ways if not a.framed):
        return _LINKED
    if one.label and one.label.casefold() == other.label.casefold():
        return say("“{label}” seems to mean the same thing on these pages.", label=shortened(one.label))
    if one.label and other.label and any(a.label_words & b.all_words for a, b in pair.both_ways):
        return say(
            "“{one}” and “{other}” seem to be about the same thing.",
            one=shortened(one.label),
            other=shortened(other.label),
        )
    if pair.edit and (not one.value or one.value.kind in CONTACTS):
        return say("“{old}” is unlikely to stand for anything else on these pages.", old=named(one))
    return _ALIKE


def reason_for_all(quotes: Sequence[Quote], of_surest_pair: Message) -> Message:
    """Returns the plainest thing that all of a finding's places have in common, so that it is true of each."""
    around = [_around_marks(quote) for quote in quotes]
    if any(map(meanings_of, (" ".join(part) for part in around[0]))):
        if all(parts == around[0] for parts in around):
            return VERBATIM
        nearest = {(parts[0][-WORDS_AROUND:], parts[-1][:WORDS_AROUND]) for parts in around}
        if len(nearest) == 1 and any(meanings_of(" ".join(side)) for side in min(nearest)):
            return say("These places have the same words around what differs.")
    if quotes[0].label and len({quote.label.casefold() for quote in quotes}) == 1:
        return say("Each of these places is labelled “{label}”.", label=shortened(quotes[0].label))
    if len({quote.url for quote in quotes}) > 1 and len({tuple(in_any_language(quote.url)) for quote in quotes}) == 1:
        return say("These places are on the same page in different languages.")
    return lasting_reason(quotes, of_surest_pair)


def lasting_reason(quotes: Sequence[Quote], of_surest_pair: Message) -> Message:
    """Returns the reason of a finding's surest pair, in a form that stays true whichever of its places are left."""
    return _ALIKE if of_surest_pair == _LINKED and len(quotes) > 2 else of_surest_pair


def _around_marks(quote: Quote) -> list[tuple[str, ...]]:
    """Returns the words of a quote before, between and after its marks."""
    edges = [0, *(edge for mark in quote.marks for edge in mark), len(quote.text)]
    return [tuple(words(quote.text[start:end])) for start, end in zip(edges[::2], edges[1::2], strict=True)]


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
