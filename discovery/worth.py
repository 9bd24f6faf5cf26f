"""Knows the words that say whether repeated text is of the kind that changes, and so is worth a proposal."""

import re

from pages.archive import records_the_past
from pages.context import LONGEST_BARE
from pages.page import Link, Passage, Span
from pages.statements import Statement
from pages.targets import is_file
from pages.words import fold

ROLE_REACH = 30  # characters between a name and the words that give it a role

# People and venues are replaced, and these words say that a name stands for one.
_ROLE = re.compile(
    r"\b(?:(?:chair|president|director|secretar|treasurer|manager|coordinator|officer|dean|coach|teacher|instructor"
    r"|tutor|pastor|minister|organi[sz]er|speaker|keynote|editor|captain|professor|investigator|assistant|contact"
    r"|vorsitz|ansprechpartner|président|directeu|responsab|secrétaire|trésorier|coordena|coordinad|voorzitter)\w*"
    r"|\w*(?:leiter|leiterin|leitung)|head|lead|owner|dr|prof|rev|mrs?|ms|md|questions|enquiries|write to|ask for"
    r"|venue|held (?:at|in))\b|担当|代表|[会部室所校]長|教授|講師|質問|問い?合|会場"
)
_INSTITUTION = re.compile(
    r"\b(?:univ|institut|college|school|schule|church|group|lab|department|facult|societ|association|foundation|cent[er]"
    r"|committee|conference|workshop|program|scien|research|engineering|inc\b|ltd|gmbh)|大学|研究|学科|学会|会社|委員"
)
_FORM = re.compile(
    r"\b(?:forms?\b|regist|apply|application|sign.?up|ticket|booking|submi|donat|anmeld|inscri)|申し?込|応募|フォーム"
)
# A citation and a notice of copyright are written once.
_AUTHOR = r"(?:[A-Z]\. ?[A-Z][\w-]+|[A-Z][\w-]+,? (?:[A-Z]\.)+)"
_WRITTEN_ONCE = re.compile(rf"©|[Cc]opyright\b|et al\b|{_AUTHOR}(?:,|,? and|,? &) {_AUTHOR}")
_SIGN = re.compile(r"[©.y](?:(?<=©)|(?<=[A-Z]\.)|(?<=al\.)|right)")  # spares most passages the slower search
_IDENTIFIER = re.compile(r"://|\b10\.\d{4,}/")
_RECORDS = re.compile(
    r"\b(?:publications|bibliography|references|(?:oral|poster) presentations|talks by|achievements|publikationen)\b"
    r"|論文$|業績|研究成果|での発表|学会発表|口头报告|学术报告"
)


def has_role(passage: Passage, span: Span) -> bool:
    """Says whether a name is that of an office holder or a venue, by the words beside it or on the lines next to it."""
    name, text, page = fold(passage.live[slice(*span)]), passage.live, passage.page
    if _ROLE.search(name) or _INSTITUTION.search(name) or name in fold(page.title):
        return False
    around = [text[max(span[0] - ROLE_REACH, 0) : span[1] + ROLE_REACH]]
    if len(text) <= LONGEST_BARE:
        beside = page.passages[max(passage.index - 1, 0) : passage.index + 2]
        around += (line.live for line in beside if len(line.text) <= LONGEST_BARE and not line.links)
    return bool(_ROLE.search(fold("\n".join(around)))) and not records_the_past(passage)


def is_replaceable(link: Link, target: str) -> bool:
    """Says whether a link leads to a file or to a form on another host. Profiles and home pages stay where they are."""
    is_elsewhere = not str(link.url).startswith("/".join(link.element.page.url.split("/")[:3]) + "/")
    return is_file(target) or (is_elsewhere and bool(_FORM.search(fold(f"{target} {link.element.text}"))))


def is_written_once(text: str) -> bool:
    """Says whether a passage is a citation or a notice of copyright."""
    return bool(_SIGN.search(text) and _WRITTEN_ONCE.search(text))


def is_in_identifier(statement: Statement) -> bool:
    """Says whether a value is part of a web address or a DOI that is written out."""
    start = statement.span[0]
    return bool(_IDENTIFIER.search(statement.live, statement.live.rfind(" ", 0, start) + 1, start))


def is_in_bibliography(statement: Statement) -> bool:
    """Says whether a value is in a citation, or under a heading such as "Publications"."""
    context = statement.context
    titles = (context.heading, context.section, context.title)
    return any(_RECORDS.search(fold(title)) for title in titles) or is_written_once(statement.live)
