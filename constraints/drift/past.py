"""Whether a place rightly keeps an old fact, because it speaks of another time."""

import re

from pages.archive import edition_of, latest_year, records_the_past
from pages.edits.edit import Edit
from pages.edits.mention import Mention
from pages.page import Page
from pages.words import fold

LOOK_BACK = 40  # characters before a value in which a word can put it in the past

_FORMERLY = re.compile(
    r"\b(?:formerly|previously|originally|used to|last (?:year|season|term)|was|were|founded|established|until \d{4}"
    r"|since|(?:new|added|introduced|fixed|removed|deprecated) in|seit|depuis"
    r"|ehemals|früher|bisher|anciennement|auparavant|anteriormente)\b[^.;!?]*$|(?:旧|以前は?|従来|昨年度?[はの]?)[^。]{0,8}$"
)


def year_of(edit: Edit, source: Page, this_year: int) -> int:
    """The year that the edited page is about: the last that it names, in the edit or title if it can be."""
    return latest_year(f"{edit.now.live} {source.title}") or min(latest_year(source.text) or this_year, this_year)


def other_edition(edited: str, other: str, year: int) -> bool:
    """Whether two addresses are of different years or versions. A page outside any is of `year` and later ones."""
    mine, theirs = edition_of(edited), edition_of(other)
    if mine == theirs:
        return False
    return bool(mine and theirs) or (latest_year(mine or theirs) or 0) < year


def in_the_past(edit: Edit, mention: Mention) -> bool:
    if records_the_past(mention.passage):
        return True
    here, there = (
        bool(_FORMERLY.search(fold(text[max(start - LOOK_BACK, 0) : start])))
        for text, start in ((edit.was.live, edit.was.span[0]), (mention.passage.live, mention.span[0]))
    )
    return there and not here
