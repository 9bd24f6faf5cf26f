"""The words around a mention that say what it is about."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from urllib.parse import unquote, urlsplit

from rapidfuzz import fuzz

from pages.context import context_of, extent, in_frame, is_heading, shared_depth
from pages.edits.align import is_bare
from pages.edits.mention import Mention
from pages.edits.targets import target_of
from pages.edits.terms import Term, terms_in, terms_of, words_in
from pages.edits.tuning import (
    ALIKE_NEARBY,
    CLAUSE_REACH,
    LONGEST_BARE,
    LONGEST_CARD,
    LONGEST_LABEL,
    LONGEST_NAME,
    LONGEST_NEIGHBOUR,
    MARKUP_DEPTH,
    MOST_LINKS,
    SHORTEST_SENTENCE_END,
    WORDING_REACH,
)
from pages.edits.vocabulary import is_generic, is_name, meaning, meanings, size_of
from pages.elements import Element, Link, Passage
from pages.page import Page
from pages.spans import links_within, upwards
from pages.values import ValueKind
from pages.words import fold, words

_CLAUSE_END = re.compile(r"[.!?]\s|[;|。！？｜•]")
_TITLE_BREAK = re.compile(r" [-–—·»:] |[|｜]")
_DUE = re.compile(r"\b(?:by|before|no later than|bis(?: zum)?|avant le|antes del?|entro il)(?: the)?(?: \w+day,?)? $")
REPLACED = "…"  # in place of a neighbour that went with the edit
SENTENCE_END = "."


@dataclass(frozen=True)
class Setting:
    before: tuple[str, ...]  # the keys of the terms before it, nearest first, and SENTENCE_END where one is
    after: tuple[str, ...]
    label: str  # as written, if something short introduces it
    near: frozenset[str]  # the words of its clause, label and row
    wide: frozenset[str]  # those of the rest of its passage, its neighbours, column and heading
    name: frozenset[str]  # the nearest few words that tell it from others of its kind
    heading: frozenset[str]
    subject: frozenset[str]  # what the page is about
    neighbours: tuple[str, str]  # the passages before and after it, folded
    leads_to: frozenset[str]  # the targets of the links beside it
    markup: str  # the tags and classes around it
    framed: bool  # in a menu, header, footer or sidebar

    @property
    def words(self) -> frozenset[str]:
        return self.near | self.wide | self.subject

    @cached_property
    def meanings(self) -> set[str]:
        return meanings(self.words)

    @cached_property
    def topics(self) -> set[str]:
        """The meanings without those that only its neighbours have."""
        return meanings(self.near | self.name | self.heading | self.subject)

    def kept_in(self, later: "Setting") -> "Setting":
        """What is left of it after an edit. Words that went with the old text do not say what the new is about."""
        near, wide, name, heading, subject = (
            frozenset(word for word in part if meaning(word) in later.meanings)
            for part in (self.near, self.wide, self.name, self.heading, self.subject)
        )
        before, after = (
            old if fuzz.ratio(old, new) >= ALIKE_NEARBY else REPLACED
            for old, new in zip(self.neighbours, later.neighbours, strict=True)
        )
        kept = replace(self, label=later.label, near=near, wide=wide, name=name, heading=heading, subject=subject)
        return replace(kept, neighbours=(before, after), leads_to=self.leads_to & later.leads_to)


def setting_of(mention: Mention, is_link: bool = False) -> Setting:
    """The words of a link are part of what is said about its target."""
    passage, page = mention.passage, mention.passage.page
    context = context_of(passage)
    before, own, after = _around(passage, *mention.span)
    left, right, shares_sentence = _clause(passage.live, before, own, after)
    clause = (*left, *own, *right) if is_link else (*left, *right)
    said = words_in(clause) | ({"deadline"} if _is_due(mention, own) else set())
    label = context.label or (_companion(passage) if not _names(said) or _only_names(passage) else "")
    labelled = _words_of(label, page)
    heading = frozenset() if is_heading(passage) else _words_of(context.heading, page)
    row = _words_of(context.row, page) if len(context.row) <= LONGEST_NEIGHBOUR else frozenset()
    previous = _text_at(page, passage.index - 1)[-LONGEST_NEIGHBOUR:]
    following = _text_at(page, passage.index + 1)[:LONGEST_NEIGHBOUR]
    nearby = (_words_of(text, page) for text in (previous, following, context.column))
    name = _names(said) or _names(labelled) or _names(heading)
    quoted = _own_label(passage.live[: mention.span[0]]) or (label.strip(" :：") if is_bare(passage) else "")
    is_label = len(clause) <= LONGEST_LABEL and (bool(quoted) or not shares_sentence)
    itself = frozenset() if is_link else words_in(own)
    return Setting(
        before=_wording(passage.live, before, own[:1]),
        after=_wording(passage.live, after, own[-1:]),
        label=quoted,
        near=(said | labelled | row) - itself,
        wide=words_in((*before, *after)).union(heading, *nearby) - itself,
        name=name - itself if is_label and size_of(name) <= LONGEST_NAME else frozenset(),
        heading=heading,
        subject=_subject(page) - itself,
        neighbours=(fold(previous), fold(following)),
        leads_to=_targets(passage),
        markup=_markup(passage),
        framed=in_frame(passage) or _is_menu(passage),
    )


def _around(passage: Passage, start: int, end: int) -> tuple[list[Term], list[Term], list[Term]]:
    """The terms before a span, in it and after it, nearest first. One that the span cuts through is cut too."""
    terms, reach = terms_in(passage), 4 * WORDING_REACH
    first = bisect_right(terms, start, key=lambda term: term.end)
    last = max(bisect_left(terms, end, key=lambda term: term.start), first)
    before, own, after = list(terms[max(first - reach, 0) : first]), list(terms[first:last]), list(terms[last:][:reach])
    if own and not own[0].value and own[0].start < start:
        before.append(Term(fold(passage.live[own[0].start : start]), own[0].start, start))
        own[0] = Term(fold(passage.live[start : own[0].end]), start, own[0].end)
    if own and not own[-1].value and own[-1].end > end:
        after.insert(0, Term(fold(passage.live[end : own[-1].end]), end, own[-1].end))
        own[-1] = Term(fold(passage.live[own[-1].start : end]), own[-1].start, end)
    return before[::-1], own, after


def _clause(text: str, before: list[Term], own: list[Term], after: list[Term]) -> tuple[list[Term], list[Term], bool]:
    """The terms on each side that speak of this value, and whether its sentence has another of its kind."""
    kind = own[0].value.kind if len(own) == 1 and own[0].value else None
    left, rival_left = _side(text, before, own[:1], kind)
    right, rival_right = _side(text, after, own[-1:], kind)
    if rival_right and words_in(left):
        right = []
    elif rival_left and before[-1].value and before[-1].value.kind is kind and words_in(right):
        left = []
    return left, right, rival_left or rival_right


def _side(text: str, terms: list[Term], own: list[Term], kind: ValueKind | None) -> tuple[list[Term], bool]:
    """The terms up to the end of the sentence, and whether another value of that kind came first."""
    found: list[Term] = []
    last = own[0] if own else None
    for term in terms[:CLAUSE_REACH]:
        if last and _ends_clause(text, last, term):
            break
        if term.value and term.value.kind is kind and words_in(t for t in found if not t.value):
            return found, True
        found.append(last := term)
    return found, False


def _wording(text: str, terms: list[Term], own: list[Term]) -> tuple[str, ...]:
    keys: list[str] = []
    for last, term in zip([*(own or terms[:1]), *terms], terms[:WORDING_REACH], strict=False):
        ends = _ends_clause(text, last, term)
        keys += [SENTENCE_END, term.key] if ends else [term.key]
    return tuple(keys)


def _ends_clause(text: str, one: Term, other: Term) -> bool:
    first, second = (one, other) if one.start <= other.start else (other, one)
    match = _CLAUSE_END.search(text, first.end, second.start)
    return bool(match and (match.group()[0] != "." or first.value or len(first.key) >= SHORTEST_SENTENCE_END))


def _is_due(mention: Mention, own: list[Term]) -> bool:
    text, (start, end) = mention.passage.live, mention.span
    if not (own and own[0].value and own[0].value.kind is ValueKind.DATE):
        return False
    lead = text[:start] or _text_at(mention.passage.page, mention.passage.index - 1) + " "
    return bool(_DUE.search(fold(lead[-LONGEST_BARE:]))) or text.startswith("まで", end)


def _targets(passage: Passage) -> frozenset[str]:
    """Of the links in the passage or, if it has none, in the card or row that it is part of."""
    links = passage.links
    for holder in islice(upwards(passage.element), MARKUP_DEPTH):
        if links or holder.tag in ("body", "main") or len(extent(holder)) > LONGEST_CARD:
            break
        links = _links_in(holder)
    return frozenset(filter(None, map(target_of, links))) if len(links) <= MOST_LINKS else frozenset()


def _links_in(holder: Element) -> list[Link]:
    """A picture's link has no text, so at either end of a card it lies just outside the card's span."""
    links, span = links_within(holder.page, holder.start, holder.end + 1), range(holder.start, holder.end)
    return [link for link in links if link.element.start in span or holder in link.element.ancestors()]


def _is_menu(passage: Passage) -> bool:
    """Whether it is a line of links and nothing else."""
    links = passage.links
    return len(links) > MOST_LINKS and words(passage.text) == words(" ".join(link.element.text for link in links))


def _only_names(passage: Passage) -> bool:
    """The other people in a list of names do not say what these people are."""
    names = re.split(r" & | and |・", passage.live)
    are_people = all(len(name.split()) == 2 and is_name(name) for name in names)
    return len(names) > 1 and len(passage.text) <= LONGEST_BARE and are_people


def _companion(passage: Passage) -> str:
    """The short line that a passage with no words of its own belongs to, as in a card or a grid."""
    if is_heading(passage) and not is_bare(passage):
        return ""
    passages = passage.page.passages
    lines = [passages[at] for at in (passage.index - 1, passage.index + 1) if 0 <= at < len(passages)]
    depths = [shared_depth(passage, line) for line in lines]
    closest = (line for line, depth in zip(lines, depths, strict=True) if depth == max(depths))
    fitting = (line for line in closest if len(line.text) <= LONGEST_BARE and line.element.tag != "title")
    return next((line.live for line in fitting if not is_bare(line)), "")


def _own_label(lead: str) -> str:
    """The words before a colon that the text ends with."""
    label, colon, rest = lead.replace("：", ":").rpartition(":")
    label = _CLAUSE_END.split(label)[-1]
    is_label = colon and not rest.strip() and not label[-1:].isdigit()
    return label.strip() if is_label and len(label) <= LONGEST_BARE else ""


def _subject(page: Page) -> frozenset[str]:
    name = unquote(urlsplit(page.url).path).rsplit(".", 1)[0].removesuffix("index").rstrip("/").rpartition("/")[2]
    return _words_of(_TITLE_BREAK.split(page.title)[0][:LONGEST_NEIGHBOUR], page) | _words_of(name, page)


def _markup(passage: Passage) -> str:
    holders = islice(upwards(passage.element), MARKUP_DEPTH)
    return " ".join(".".join((holder.tag, *holder.classes[:1])) for holder in holders)


def _text_at(page: Page, index: int) -> str:
    return page.passages[index].live if 0 <= index < len(page.passages) else ""


def _words_of(text: str, page: Page) -> frozenset[str]:
    return words_in(terms_of(text, page.language))


def _names(said: Iterable[str]) -> frozenset[str]:
    return frozenset(word for word in said if ":" not in word and not is_generic(meaning(word)))
