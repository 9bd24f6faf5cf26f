"""Reads a page's statements. Each is one thing that the page says, with its context, and outlives the page."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import takewhile
from urllib.parse import unquote, urlsplit

from xxhash import xxh3_64_intdigest

from pages.class_names import elements_struck_by_class, struck_by_class
from pages.context import LONGEST_BARE, Context, Region, context_of
from pages.force import edition_of, is_hidden_for_good, is_volatile, records_the_past
from pages.former import SUCCESSOR_REACH, is_outdated
from pages.page import Link, Mention, Page, Passage, Span, remembered, values_within
from pages.targets import spells_out, target_of, words_of
from pages.terms import Term, meanings_in, meanings_of, terms_of, values_of
from pages.values import Value, ValueKind, link_value
from pages.vocabulary import DEADLINE, is_name, tax_basis, telling
from pages.words import fold

CLAUSE_REACH = 10  # terms on each side that say what a value is about, unless the sentence ends first
SHORTEST_SENTENCE_END = 4  # letters before a full stop; fewer are an abbreviation, such as "Rm." or "Tel."
TEXT_REACH = 300  # characters that are kept on each side of a value in a long passage
MOST_STATEMENTS = 20_000  # statements of one page, such as a price list; a page with more is a dump of data

CONTACTS = frozenset({ValueKind.PHONE, ValueKind.EMAIL})

_CLAUSE_END = re.compile(r"[.!?]\s|[;|。！？｜•]")
_DUE = re.compile(r"\b(?:by|before|no later than|bis(?: zum)?|avant le|antes del?|entro il)(?: the)? $")
_PUNCTUATION = " :：,-–—=([（【)]）】、"


class Force(StrEnum):
    """Whether a statement holds today, and if not, why. Text that is struck out makes no statement at all."""

    CURRENT = "current"
    SUPERSEDED = "superseded"  # "formerly", "was", "extended to"
    HIDDEN = "hidden"
    PAST = "past"  # a dated record
    VOLATILE = "volatile"  # a clock, counter or teaser


@dataclass(frozen=True)
class Statement:
    url: str
    text: str  # the text of its passage
    span: Span  # where the value, name or phrase is in the text; empty where something is missing
    language: str = ""
    context: Context = Context()  # noqa: RUF009
    force: Force = Force.CURRENT
    edition: str = ""  # the year or version that its page belongs to
    start: int = 0  # where the text starts in the page or in its metadata
    unstruck: str | None = None  # the text with spaces in place of what is struck out, if anything is
    href: str | None = None  # for a statement about a link, the target as the page writes it
    target: str | None = None  # that target in the one spelling of `pages.targets`
    link_words: str = ""  # the link's text, or the description of its picture

    @property
    def live(self) -> str:
        return self.unstruck or self.text

    @property
    def framed(self) -> bool:
        return self.context.region is Region.FRAME

    @property
    def spot(self) -> tuple[str, int, bool]:
        """The key that tells this statement from the others of its page."""
        return self.context.region, self.start + self.span[0], bool(self.href)

    @property
    def digest(self) -> int | None:
        """A hash that is equal for the same statement in any page's menu or footer. None in a page's own content."""
        said = (self.live, self.span, self.href, self.context, self.edition, self.force)
        return xxh3_64_intdigest(ascii(said).encode()) >> 1 if self.framed else None

    @cached_property
    def part(self) -> str:
        """The value, name or phrase as it is written."""
        return " ".join(self.live[slice(*self.span)].split())

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """The terms of `part`, with values read as they are in the whole passage."""
        whole = self._split[1]
        return whole if whole and (whole[0].start, whole[-1].end) == self.span else terms_of(self.part, self.language)

    @cached_property
    def value(self) -> Value | None:
        """The one value that `part` is, or the e-mail address or phone number that its link leads to."""
        if self.href:
            found = link_value(self.href)
            return found if found and found.kind in CONTACTS else None
        return self.terms[0].value if len(self.terms) == 1 else None

    @cached_property
    def key(self) -> str:
        """The key that all spellings of `part` share."""
        if self.value:
            return self.value.exact
        return self.target or " ".join(term.value.exact if term.value else term.key for term in self.terms)

    def same(self, other: "Statement") -> bool:
        """Says whether two statements have the same value, name or phrase, in whatever spelling."""
        if self.value and other.value:
            return self.value.same(other.value) or self.value.text == other.value.text
        if self.target or other.target:
            return self.target == other.target
        return len(self.terms) == len(other.terms) and all(map(Term.same, self.terms, other.terms))

    def differs_in_tax(self, other: "Statement") -> bool:
        """Says whether one of two amounts is said to include tax, and the other to leave it out."""
        return len({tax_basis(each.live, each.span) for each in (self, other)} - {None}) > 1

    @property
    def is_name(self) -> bool:
        """Whether `part` is written like a name. One word that opens a sentence has its capital anyway."""
        before, after = self.beside(1)
        opens = not before or any(mark in self.live[before[0].end : self.span[0]] for mark in ".!?")
        runs_on = bool(after) and self.live[after[0].start].islower() and self.live[self.span[1]].isspace()
        return is_name(self.part) and not (len(self.terms) == 1 and opens and runs_on and self.part.istitle())

    def beside(self, count: int) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """Returns `count` terms before `part` and `count` terms after it, each in the order of the text."""
        before, _, after = self._split
        return before[max(len(before) - count, 0) :], after[:count]

    @cached_property
    def sentence(self) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """The terms from `part` to the start of its sentence, and those to its end, nearest first."""
        before, after = self.beside(3 * CLAUSE_REACH)
        return self._up_to_stop(before[::-1]), self._up_to_stop(after)

    @cached_property
    def clause(self) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """The terms of the sentence that speak of this value, and not of another of its kind."""
        (left, rival_before), (right, rival_after) = map(self._up_to_rival, self.sentence)
        has_left, has_right = meanings_in(left), meanings_in(right)
        if not (has_left or has_right):  # as in "Final version. 15 May." and "19:30 | Recital"
            before, after = self.beside(CLAUSE_REACH)
            left = self._up_to_rival(before[::-1])[0]
            return left, right if meanings_in(left) else self._up_to_rival(after)[0]
        if (rival_before or rival_after) and has_left and has_right:
            # In "Papers: 1 May, posters: 8 May" each label stands before its value; in "1 May papers, …" after it.
            head = [term for term in self.sentence[0][::-1] if term.value or meanings_in([term])]
            label_first = bool(head) and not (head[0].value and self.value and head[0].value.kind is self.value.kind)
            is_count = self.value and self.value.kind is ValueKind.NUMBER  # whose noun follows it
            noun = tuple(takewhile(lambda term: meanings_in([term]), right)) if is_count else ()
            left, right = (left, noun if rival_after else right) if label_first else (left * (not rival_before), right)
        return left, right

    @cached_property
    def company(self) -> tuple[Value, ...]:
        """The other values of the statement's sentence, row or card."""
        own = (term.value for side in self.sentence for term in side if term.value)
        return (*own, *values_of(self.context.row, self.language))

    @cached_property
    def clause_words(self) -> frozenset[str]:
        left, right = self.clause
        said = meanings_in((*left, *right, *(self._split[1] if self.href else ())))
        return said | {DEADLINE} if self._is_due() else said

    @cached_property
    def label(self) -> str:
        """The words that say what the value is, as the page writes them."""
        left, right = self.clause
        head = self.live[left[-1].start : self.span[0]] if left else ""
        if head.rstrip().endswith((":", "：")) and len(head) <= LONGEST_BARE and meanings_in(left):
            return head.strip(_PUNCTUATION)
        is_aside = self.live.startswith((",", "、"), self.span[1]) and self._count_telling(head)
        tail = self.live[right[0].start : right[-1].end] if right and not is_aside else ""
        own = max((head, tail), key=self._count_telling)
        context = self.context
        cell = " · ".join(text for text in (context.label, context.column) if meanings_of(text, self.language))
        choices = (own, cell, context.companion, context.heading)
        best = next((text for text in choices if self._count_telling(text)), own or cell)
        return " ".join(best.split()).strip(_PUNCTUATION)

    @cached_property
    def label_words(self) -> frozenset[str]:
        """The meanings of the statement's clause and label. A bare value borrows its neighbour's or heading's."""
        context = self.context
        found = self.clause_words | self._meanings(context.label)
        for text in (context.column, context.companion, context.heading):
            if not telling(found):
                found |= self._meanings(text)
        return found

    @cached_property
    def heading_words(self) -> frozenset[str]:
        return self._meanings(self.context.heading) | self._meanings(self.context.column)

    @cached_property
    def page_words(self) -> frozenset[str]:
        """The meanings of the title and address of the statement's page."""
        if self.framed:
            return frozenset()
        return self._meanings(self.context.title) | self._meanings(unquote(urlsplit(self.url).path).replace("_", " "))

    @cached_property
    def subject_words(self) -> frozenset[str]:
        """The meanings that say what the value belongs to: those of its headings and its page."""
        return self.heading_words | self._meanings(self.context.section) | self.page_words

    @cached_property
    def near_words(self) -> frozenset[str]:
        """The meanings of the statement's label, sentence and row."""
        return self.label_words.union(*map(meanings_in, self.sentence), self._meanings(self.context.row))

    @cached_property
    def all_words(self) -> frozenset[str]:
        texts = (self.context.before, self.context.after)
        passage = (meanings_in(side) for side in self.beside(6 * CLAUSE_REACH))
        return self.near_words.union(self.subject_words, *passage, *map(self._meanings, texts))

    @cached_property
    def _split(self) -> tuple[tuple[Term, ...], tuple[Term, ...], tuple[Term, ...]]:
        """The terms before, within and after `part`. A word that the span cuts through is cut too."""
        terms, (start, end), reach = terms_of(self.live, self.language), self.span, 6 * CLAUSE_REACH
        first = bisect_right(terms, start, key=lambda term: term.end)
        last = max(bisect_left(terms, end, key=lambda term: term.start), first)
        before, own, after = terms[max(first - reach, 0) : first], terms[first:last], terms[last : last + reach]
        if own and not own[0].value and own[0].start < start:
            before += (Term(fold(self.live[own[0].start : start]), own[0].start, start),)
        if own and not own[-1].value and own[-1].end > end:
            after = (Term(fold(self.live[end : own[-1].end]), end, own[-1].end), *after)
        return before, own, after

    def _up_to_stop(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        last = Term(":", *self.span)
        for count, term in enumerate(terms):
            first, second = (last, term) if last.start <= term.start else (term, last)
            if stop := _CLAUSE_END.search(self.live, first.end, second.start):
                is_abbreviation = stop[0][0] == "." and first.key[0] != ":" and len(first.key) < SHORTEST_SENTENCE_END
                if not is_abbreviation:
                    return tuple(terms[:count])
            last = term
        return tuple(terms)

    def _up_to_rival(self, terms: tuple[Term, ...]) -> tuple[tuple[Term, ...], bool]:
        """Returns the terms before the next value of this kind, and whether there is one. A range's end is none."""
        kind, has_words = self.value and self.value.kind, False
        for count, term in enumerate(terms[:CLAUSE_REACH]):
            if has_words and term.value and term.value.kind is kind:
                return terms[:count], True
            has_words = has_words or bool(meanings_in([term]))
        return terms[:CLAUSE_REACH], False

    def _is_due(self) -> bool:
        if not (self.value and self.value.kind is ValueKind.DATE):
            return False
        head = self.live[: self.span[0]] or f"{self.context.before} "
        return bool(_DUE.search(fold(head[-LONGEST_BARE:]))) or self.live.startswith("まで", self.span[1])

    def _meanings(self, text: str) -> frozenset[str]:
        return meanings_of(text, self.language)

    def _count_telling(self, text: str) -> int:
        return len(telling(self._meanings(text)))


def statement_at(mention: Mention, force: Force | None = None) -> Statement:
    """Returns the statement that any stretch of a passage makes. A caller that knows its force passes it."""
    (passage, span), page = mention, mention.passage.page
    return Statement(
        url=page.url,
        text=passage.text,
        span=span,
        language=page.language,
        context=context_of(passage),
        force=force or _force(passage, span),
        edition=edition_of(page.whole),
        start=passage.start,
        unstruck=passage.live if passage.live != passage.text else None,
    )


def link_statement(link: Link) -> Statement:
    """Returns the statement that a link makes by its target."""
    said = statement_at(Mention.of_link(link))
    return replace(said, href=link.href, target=target_of(link), link_words=words_of(link))


@remembered
def statements_of(page: Page) -> list[Statement]:
    """Returns a statement for each lasting value in a page's text, metadata and `mailto:` and `tel:` links."""
    found = []
    for statement in _all_statements(page):
        found.append(_shortened(statement))
        if len(found) == MOST_STATEMENTS:
            break
    return found


def mention_of(statement: Statement, page: Page) -> Mention:
    """Finds a statement in the version of the page that it was read from."""
    part = page.metadata if statement.context.region is Region.METADATA else page
    passage = part.passage_at(statement.start)
    shift = statement.start - passage.start
    return Mention(passage, (statement.span[0] + shift, statement.span[1] + shift))


def _all_statements(page: Page) -> Iterator[Statement]:
    for part in page.parts:
        for passage in part.passages:
            for value in values_of(passage.live, part.language):
                if (force := _force(passage, span := (value.start, value.end))) is not Force.VOLATILE:
                    yield statement_at(Mention(passage, span), force)
    for link in page.links if page.passages else ():
        if link.url is None and link.href.lower().startswith(("mailto:", "tel:")):
            statement = link_statement(link)
            is_struck = link.element.text and not statement.part
            if statement.value and not is_struck and not spells_out(statement.part, statement.target):
                yield statement


def _shortened(statement: Statement) -> Statement:
    """Cuts a statement's text down to what is near its value, so that no value copies all of a very long passage."""
    (start, end), text = statement.span, statement.text
    if len(text) <= 4 * TEXT_REACH:
        return statement
    left, right = max(start - TEXT_REACH, 0), end + TEXT_REACH
    return replace(
        statement,
        text=text[left:right],
        span=(start - left, end - left),
        start=statement.start + left,
        unstruck=statement.unstruck and statement.unstruck[left:right],
    )


def _force(passage: Passage, span: Span) -> Force:
    if is_hidden_for_good(passage):
        return Force.HIDDEN
    if is_volatile(passage, span):
        return Force.VOLATILE
    if records_the_past(passage):
        return Force.PAST
    is_former = is_outdated(passage.live, span) or passage.start + span[0] in _former_prices(passage)
    return Force.SUPERSEDED if is_former else Force.CURRENT


@remembered
def _former_prices(passage: Passage) -> set[int]:
    """Returns the starts of the prices that a class strikes out. The successor may be in a neighbouring passage."""
    if not any(value.kind is ValueKind.MONEY for value in passage.values) or not elements_struck_by_class(passage.page):
        return set()
    around = values_within(passage.page, max(passage.start - SUCCESSOR_REACH, 0), passage.end + SUCCESSOR_REACH)
    return {start for start, _ in struck_by_class(passage.page, around)}
