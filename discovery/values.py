"""Decides which repeated values and texts are worth a proposal, which are one fact, and what that fact is called."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

from constraints.matcher.match import match_if_edited
from constraints.matcher.pair import Corpus, likeness
from discovery.audit.rivals import can_contradict
from pages.context import LONGEST_BARE, Region, context_of
from pages.force import records_the_past, years_in
from pages.keys import label_key, value_keys
from pages.page import Link, Passage, Span
from pages.statements import CONTACTS, Force, Statement
from pages.targets import is_file
from pages.terms import meanings_in, meanings_of, values_of
from pages.values import Value, ValueKind
from pages.vocabulary import telling
from pages.words import fold

ROLE_REACH = 30  # characters between a name and the words that give it a role
POSTCODE = 4  # digits; a shorter bare number is seldom part of an address

# People and venues are replaced, and these words say that a name stands for one.
_OFFICE = re.compile(
    r"\b(?:(?:chair|president|director|secretar|treasurer|manager|coordinator|officer|dean|coach|teacher|instructor"
    r"|tutor|pastor|minister|organi[sz]er|speaker|keynote|editor|captain|professor|investigator|assistant"
    r"|vorsitz|ansprechpartner|président|directeu|responsab|secrétaire|trésorier|coordena|coordinad|voorzitter)\w*"
    r"|\w*(?:leiter|leiterin|leitung)|head|lead|owner|venue)\b|担当|代表|[会部室所校]長|教授|講師|会場"
)
_REFERRAL = re.compile(r"\b(?:contact\w*|questions|enquiries|write to|ask for|held (?:at|in))\b|質問|問い?合")
_TITLE = re.compile(r"\b(?:dr|prof|rev|mrs?|ms|md)\b")
_INSTITUTION = re.compile(
    r"\b(?:univ|institut|college|school|schule|church|group|lab|department|facult|societ|association|foundation|cent[er]"
    r"|committee|conference|workshop|program|scien|research|engineering|inc\b|ltd|gmbh)|大学|研究|学科|学会|会社|委員"
)
_FORM = re.compile(
    r"\b(?:forms?\b|regist|apply|application|sign.?up|ticket|booking|submi|donat|anmeld|inscri)|申し?込|応募|フォーム"
)
# A citation and a notice of copyright are written once.
_AUTHOR = r"(?:[A-Z]\. ?[A-Z][\w-]{1,30}+|[A-Z][\w-]{1,30}+,? (?:[A-Z]\.){1,4})"
_WRITTEN_ONCE = re.compile(rf"©|[Cc]opyright\b|et al\b|{_AUTHOR}(?:,|,? and|,? &) {_AUTHOR}")
_SIGN = re.compile(r"[©.y](?:(?<=©)|(?<=[A-Z]\.)|(?<=al\.)|right)")  # spares most passages the slower search
_IDENTIFIER = re.compile(r"://|\b10\.\d{4,}/")
_RECORDS = re.compile(
    r"\b(?:publications|bibliography|references|(?:oral|poster) presentations|talks by|achievements|publikationen)\b"
    r"|論文$|業績|研究成果|での発表|学会発表|口头报告|学术报告"
)


# What is at stake if a copy goes stale, from 0 to 1: how much a visitor relies on it, and how often it changes.
STAKES = {
    ValueKind.DATE: 1.0,
    ValueKind.MONEY: 1.0,
    ValueKind.PHONE: 0.95,
    ValueKind.EMAIL: 0.9,
    ValueKind.TIME: 0.8,
    ValueKind.VERSION: 0.7,
    ValueKind.NUMBER: 0.22,
    ValueKind.WEEKDAY: 0,
}
QUANTITY_STAKE = 0.28  # the stake of a number with a unit
MONTH_STAKE = 0.4  # and of a month without a day
LIKELY = 0.5  # the probability from which two statements are offered as one fact, since a person then decides
HISTORY = 1  # years before the latest date of a page, past which a date is history
MOST_WORDINGS = 24  # wordings of one value that are weighed, times its stake; more are shared by chance
NAMING_WORDS = 6  # words beside a value that name it where it has no label
LONGEST_LABEL = 50  # characters; more is a sentence, which makes a poor name

_BEFORE_NUMBER = re.compile("[A-Z][A-Za-z]{0,30}[-’']$")
_AFTER_NUMBER = re.compile(r"\d+(?:[ªº]|[A-Z]\b)")
_BRACKET = re.compile(r"[()（）\[\]【】「」]")
_BYLINE_CLASS = re.compile(r"byline|posted|published|(?:entry|post|article|blog|news)[-_]{0,2}(?:date|meta)", re.I)
_BYLINE_WORDS = re.compile(
    r"(?:^|[|·•/—–-] )(?:(?:[Pp]osted|[Ww]ritten|[Pp]ublished) )?(?:[Bb]y|[Vv]on|[Pp][ao]r):? [A-Z]"
)


def has_role(passage: Passage, span: Span) -> bool:
    """Says whether a name is that of an office holder or a venue, by the words beside it or on the lines next to it."""
    name, text, page = fold(passage.live[slice(*span)]), passage.live, passage.page
    start = max(span[0] - ROLE_REACH, 0)
    head, around = fold(text[start : span[1]]), fold(text[start : span[1] + ROLE_REACH])
    if _OFFICE.search(name) or _INSTITUTION.search(head) or name in fold(page.title) or records_the_past(passage):
        return False
    if 2 * len(name) > len(text):
        beside = page.passages[max(passage.index - 1, 0) : passage.index + 2]
        around += fold(
            "".join(f"\n{line.live}" for line in beside if len(line.text) <= LONGEST_BARE and not line.links)
        )
    is_listed = len(text) <= LONGEST_BARE and _TITLE.search(around)  # in prose, a "Dr" holds no office
    return bool(is_listed or _OFFICE.search(around) or _REFERRAL.search(head))


def is_replaceable(link: Link, target: str) -> bool:
    """Says whether a link leads to a file or to a form on another host. Profiles and home pages stay where they are."""
    is_elsewhere = not str(link.url).startswith("/".join(link.element.page.url.split("/")[:3]) + "/")
    return is_file(target) or (is_elsewhere and bool(_FORM.search(fold(f"{target} {link.element.text}"))))


def is_written_once(text: str) -> bool:
    """Says whether a passage is a citation or a notice of copyright."""
    return bool(_SIGN.search(text) and _WRITTEN_ONCE.search(text))


def may_change(passage: Passage) -> bool:
    """Says whether a passage holds what is kept up to date: a value, a postcode or an office."""
    context = context_of(passage)
    if context.is_code or is_written_once(passage.live):
        return False
    weekdays = (each for each in values_of(passage.live, passage.page.language) if each.kind is ValueKind.WEEKDAY)
    values = (each for each in (*passage.values, *weekdays) if not each.is_year or context.region is Region.FRAME)
    if any(each.kind is not ValueKind.NUMBER or each.unit or len(each.text) >= POSTCODE for each in values):
        return True
    return len(passage.text) <= LONGEST_BARE and bool(_OFFICE.search(fold(passage.live)))


def is_in_identifier(statement: Statement) -> bool:
    """Says whether a value is part of a web address or a DOI that is written out."""
    start = statement.span[0]
    return bool(_IDENTIFIER.search(statement.live, statement.live.rfind(" ", 0, start) + 1, start))


def is_in_bibliography(statement: Statement) -> bool:
    """Says whether a value is in a citation, or under a heading such as "Publications"."""
    context = statement.context
    titles = (context.heading, context.section, context.title)
    return any(_RECORDS.search(fold(title)) for title in titles) or is_written_once(statement.live)


class SameFact(NamedTuple):
    """Statements of one value that the matcher takes for one fact."""

    statements: list[Statement]  # the most fully written first, and one of each wording before a second of any
    probability: float  # the probability of the surest pair


def stake_of(statement: Statement) -> float:
    """Says what a stale copy of a statement would cost. That is 0 if it is no fact that anyone keeps up to date."""
    value = statement.value
    if not value or value.ambiguous or value.is_year or statement.context.region is Region.METADATA:
        return 0
    if value.kind is ValueKind.NUMBER and _is_in_name(statement):
        return 0
    is_spelt_out = value.kind not in CONTACTS and not any(map(str.isdigit, value.text))  # "one of", "feel free"
    if is_spelt_out or not can_contradict(statement) or _is_byline(statement, value) or _is_verse(statement, value):
        return 0
    if value.kind not in CONTACTS and is_in_bibliography(statement):
        return 0
    if value.amount == 0 or (value.kind is not ValueKind.EMAIL and is_in_identifier(statement)):
        return 0
    if value.kind is ValueKind.NUMBER and value.unit:
        return QUANTITY_STAKE
    return MONTH_STAKE if value.kind is ValueKind.DATE and not value.day else STAKES[value.kind]


def value_stakes(statements: Sequence[Statement]) -> dict[str, tuple[ValueKind, float]]:
    """Gives the kind and stake of each value of a page that could be proposed, by the query that finds its copies.

    A query is keys of the statement index. A number alone is everywhere, so it goes with each word beside it.
    """
    latest = max(map(_year_of, statements), default=0)
    found: dict[str, tuple[ValueKind, float]] = {}
    for each in statements:
        if (value := each.value) and (_year_of(each) or latest) >= latest - HISTORY and (stake := stake_of(each)):
            words = {""}
            if value.kind is ValueKind.NUMBER and not value.unit:
                nearest = (meanings_in(side[:1]) or meanings_in(side[:2]) for side in each.clause)
                words = {min(meanings) for meanings in nearest if meanings} or set(sorted(each.label_words)[:2])
            keys = filter(str.isalnum, (label_key(each, word) for word in sorted(words)))
            found |= {f"{min(value_keys(value))} {key}": (value.kind, stake) for key in keys}
    return found


def same_facts(holders: Sequence[Statement], corpus: Corpus) -> Iterator[SameFact]:
    """Groups the statements of one value into facts. Each wording joins the likest other, if the matcher agrees."""
    wordings = [_one_fact_of(copies, corpus) for copies in _by_wording(holders)]
    firsts = [each.statements[0] for each in wordings]
    group_of, best = list(range(len(firsts))), [each.probability for each in wordings]
    for at, one in enumerate(firsts):
        rivals = (
            n
            for n, other in enumerate(firsts)
            if group_of[n] != group_of[at] and one.same(other) and (one.url != other.url or best[at] or best[n])
        )
        rival = max(rivals, key=lambda n: likeness(one, firsts[n]), default=None)
        if rival is not None and (probability := _probability(one, firsts[rival], corpus)) >= LIKELY:
            kept, merged = sorted((group_of[at], group_of[rival]))
            best[kept] = max(best[kept], best[merged], probability)
            group_of = [kept if group == merged else group for group in group_of]
    for number in sorted({group for group in group_of if best[group]}):
        members = (each.statements for each, group in zip(wordings, group_of, strict=True) if group == number)
        yield SameFact([each for turn in zip_longest(*members) for each in turn if each], best[number])


def subject_of(statements: Sequence[Statement]) -> str:
    """Names a fact by the plainest label that its statements have, or by one that most of them share."""
    names = Counter(map(_name, statements))
    return min(names, key=lambda name: name[0] - names[name] / 2)[1]


def month_of(statement: Statement) -> int:
    """Gives the month of a date, counted from the year 0. That is 0 for another value, or if no year is given."""
    year = _year_of(statement)
    return 12 * year + (statement.value.month or 12) - 1 if year and statement.value else 0


def _by_wording(holders: Sequence[Statement]) -> list[list[Statement]]:
    """Groups the statements that read alike, the most fully written value first. A post's date is left out."""
    is_post_date = any(each.force is Force.PAST and _is_bare_date(each) for each in holders)
    found: dict[object, list[Statement]] = {}
    for each in sorted(holders, key=lambda each: (each.span[0] - each.span[1], each.url, each.spot)):
        if stake_of(each) and not (is_post_date and _is_bare_date(each) and not each.framed):
            found.setdefault((each.live, each.span, each.context.label), []).append(each)
    wordings = list(found.values())
    return wordings and wordings[: round(MOST_WORDINGS * stake_of(wordings[0][0]))]


def _one_fact_of(copies: list[Statement], corpus: Corpus) -> SameFact:
    """Weighs statements that read alike by two of them. If a template fills in a field so, only the first is kept."""
    first = copies[0]
    other = next((each for each in copies if each.url != first.url), None)
    probability = _probability(first, other, corpus) if other else 0
    return SameFact(copies, probability) if probability >= LIKELY else SameFact([first], 0)


def _probability(one: Statement, other: Statement, corpus: Corpus) -> float:
    """Gives the probability that two statements of one value are one fact.

    An address or phone number is one party's wherever it stands, and a footer is one statement on all its pages.
    """
    if (one.value and one.value.kind in CONTACTS) or (one.framed and one.digest == other.digest):
        return 1
    return match_if_edited(one, other, corpus).probability


def _year_of(statement: Statement) -> int:
    """Gives the year of a date, which may stand apart from it, as in a citation. That is 0 if there is none."""
    if not (statement.value and statement.value.kind is ValueKind.DATE):
        return 0
    return statement.value.year or max(years_in(statement.live), default=0)


def _is_in_name(statement: Statement) -> bool:
    """Says whether a number is part of a name, as in "K-5", "5G" or an item of a menu."""
    start = statement.span[0]
    is_joined = _BEFORE_NUMBER.search(statement.live, max(start - 32, 0), start) or _AFTER_NUMBER.match(
        statement.live, start
    )
    return bool(is_joined or (statement.framed and statement.context.links))


def _is_bare_date(statement: Statement) -> bool:
    is_date = bool(statement.value and statement.value.kind is ValueKind.DATE)
    return is_date and len(statement.text) <= LONGEST_BARE and not statement.context.label


def _is_byline(statement: Statement, value: Value) -> bool:
    """Says whether a value is the date on which something was written, by its markup or the author beside it."""
    if value.kind is not ValueKind.DATE or not value.year or len(statement.text) > 2 * LONGEST_BARE:
        return False
    start, end = statement.span
    signed = f"{statement.live[:start]}| {statement.live[end:].strip(' ,')}"
    return bool(_BYLINE_CLASS.search(statement.context.markup) or _BYLINE_WORDS.search(signed))


def _is_verse(statement: Statement, value: Value) -> bool:
    """Says whether what reads as a time is a chapter and verse: it follows a name, and nothing says it is an hour."""
    if value.kind is not ValueKind.TIME or value.unit or not value.minute or ":" not in value.text:
        return False
    if value.minute % 5 and value.minute != 59:
        return True
    head = statement.live[: statement.span[0]].split()[-1:]
    is_timed = any(each.kind in (ValueKind.TIME, ValueKind.WEEKDAY) for each in statement.company)
    follows_name = bool(head) and head[0].istitle() and head[0].rstrip(".").isalpha()
    return follows_name and not is_timed and "=time" not in statement.label_words


def _name(statement: Statement) -> tuple[int, str]:
    """Gives a name for one statement, after a rank that is lower the plainer its label is."""
    context, language, label = statement.context, statement.language, statement.label
    is_given = re.search(f"{re.escape(label)} ?[:：]", statement.live) or label == context.label.rstrip(" :：")
    words = meanings_of(label, language)
    is_plain = is_given and words and len(label) <= LONGEST_LABEL and not values_of(label, language)
    if statement.value and statement.value.kind in CONTACTS:  # "write to us at" names nothing, nor does a heading
        is_named = is_plain and telling(words) and len(label.split()) <= NAMING_WORDS // 2
        return (0, label) if is_named else (1, statement.value.text.split(":")[-1])
    if is_plain and telling(words):
        return 0, label
    own = label if is_plain else _words_beside(statement)
    beside = () if own else (context.label, context.companion, *context.row.split("\n"))
    above = (context.heading, context.section, context.title)
    owners = (*(text for text in beside if len(text) <= LONGEST_LABEL and not values_of(text, language)), *above)
    titles = (text for text in owners if statement.part not in text and not text.endswith(("?", "？", ".", "。")))
    owner = next((text.strip(" :：") for text in titles if telling(meanings_of(text, language))), "")
    is_enough = own.endswith("…") and len(telling(meanings_of(own, language))) > 1
    name = " · ".join(filter(None, (owner, own)))
    name = own if is_enough or (own and len(name) > LONGEST_LABEL) else name
    return 1 if is_plain else 2 if is_enough else 3 if own else 4 if name else 6, name or statement.part


def _words_beside(statement: Statement) -> str:
    """Gives the words that lead up to a value or its range or else follow it, as far as another value, if few do."""
    kind = statement.value and statement.value.kind
    for side, form in zip(statement.clause, ("{} …", "… {}"), strict=True):
        start = max((n for n, term in enumerate(side[:2], 1) if term.value and term.value.kind is kind), default=0)
        terms = sorted(takewhile(lambda term: not term.value, side[start:]), key=lambda term: term.start)
        if len(terms) <= NAMING_WORDS and telling(meanings_in(terms)):
            pieces = _BRACKET.split(statement.live[terms[0].start : terms[-1].end])
            return form.format(max(pieces, key=len).strip(" ,、ªº"))
    return ""
