"""Finds the organisations with two postal addresses, and the people with two job titles."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from constraints.findings import Finding, Quote, joined
from constraints.kinds import Kind
from discovery.audit.contradictions import MOST_PLACES, PageStanding, likelier_right, with_ground
from pages.context import LONGEST_BARE, is_heading
from pages.message import say
from pages.page import Mention, Page, Passage, remembered
from pages.statements import Force, Statement, statement_at
from pages.vocabulary import is_name, usual_form
from pages.words import fold, words

KEY_PREFIX = "detail:"
ADDRESS_LINES = 3  # passages from a street to its addressee, or to its postcode

_WAYS = "Street St Road Rd Avenue Ave Boulevard Blvd Lane Ln Drive Dr Way Square Sq Place Court Parkway Highway Terrace"
_WORD = r"[A-ZÀ-Þ][\w'’.-]{0,30}"
_STREET = re.compile(
    rf"\b\d{{1,5}}[a-z]? (?:(?:{_WORD}|\d+(?:st|nd|rd|th)) ){{1,3}}(?:{_WAYS.replace(' ', '|')})\b"
    rf"|\b(?:{_WORD} ?)(?i:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|straat|laan) ?\d{{1,4}}[a-z]?\b"
    r"|\b\d{1,4},? (?i:rue|avenue|boulevard|chemin|quai) [^\d,]{3,40}(?=,|$)"
    rf"|\b(?:Calle|Avenida|Rua|Via|Piazza) (?:[^\W\d]{{1,30}} ){{0,3}}{_WORD},? \d{{1,5}}\b"
    r"|(?:(?<=[市区町村])[^\W\d市区]{1,8})\d{1,2}(?:丁目|[-−ー－])\d{1,3}(?:(?:番地?|[-−ー－])\d{1,3})?"
)
_POSTCODE = re.compile(r"\b\d{4,5}\b|\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|〒")
_POSTCODE_SIGN = re.compile(r"[\d〒](?:(?<=〒)|\d{3}|[A-Z][A-Z\d]\b)")  # finds every postcode, and much faster
_COMPASS = frozenset({"n", "s", "e", "w", "north", "south", "east", "west", "ne", "nw", "se", "sw"})
# These words say that an address is one of several.
_ONE_OF_SEVERAL = re.compile(
    r"\b(?:branch|campus|registered|warehouse|showroom|store|shop|returns|deliver\w+|billing|venue|former|locations"
    r"|offices|(?<!head )(?<!main )(?<!our )(?<!the )(?<=\w )office|filiale|standort)\b"
    r"|支[店社部]|営業所|会場|キャンパス"
)
_PART_OF = re.compile(r"\b(?:desk|department|dept|office|team|attn|c/o|suite|floor|room|building|unit)\b")
_HONORIFIC = re.compile(r"^(?:(?:Dr|Prof|Professor|Mr|Mrs|Ms)\.? )+|,? Ph\.?D\.?$")
_PERSON = re.compile(rf"(?:{_WORD} ){{1,3}}{_WORD}|[\u3400-\u9fff]{{1,3}} ?[\u3400-\u9fff]{{1,3}}")
# Only the ranks of one ladder exclude each other: a professor may well be a director too.
_LADDERS = "professor lecturer dean director manager president librarian engineer editor researcher officer curator"
_RANK = r"assistant|associate|deputy|vice|senior|junior|acting|interim|principal"
_TITLE = re.compile(
    rf"(?:(?:{_RANK})[ -])?(?P<ladder>{_LADDERS.replace(' ', '|')})\b(?! emerit)|(?P<kyoju>准教授|教授|助教)", re.I
)
_TITLE_SIGNS = (*_LADDERS.split(), "教授", "助教")
_OF_WHAT = re.compile(r" (?:of|for|in|at) ([^,.;|()]+)")
_BEFORE_TITLE = re.compile(r"(?:, | [-–—|] | ?[(（]|: | is (?:an? |the |our )?|(?<=[\u3400-\u9fff]) )\Z")


class Detail(NamedTuple):
    """The street that an organisation is in, or the rank that a person holds."""

    owner: str  # the name, folded
    ladder: str  # what the rank is of; empty for an address
    key: str  # shared by the spellings of the street or rank
    name: str  # the owner's name, as written
    statement: Statement

    @property
    def topic(self) -> str:
        """What the detail is of, which is also the key of a finding about it."""
        return f"{KEY_PREFIX}{self.owner}|{self.ladder}"


@remembered
def details_of(page: Page) -> list[Detail]:
    """Gives the addresses and job titles that a page states as current."""
    ends = (page.passage_at(sign.start()).index for sign in _POSTCODE_SIGN.finditer(page.live))
    near_postcode = {at for end in ends for at in range(max(end - ADDRESS_LINES + 1, 0), end + 2)}
    found = [each for line in page.passages if line.index in near_postcode for each in _addresses(line)]
    if signs := list(filter(page.live.lower().__contains__, _TITLE_SIGNS)):
        titled = (line for line in page.passages if any(map(line.live.lower().__contains__, signs)))
        found += (each for line in titled for each in _titles(line))
    return [each for each in found if each.statement.force is Force.CURRENT]


def detail_finding(
    details: Sequence[Detail], standing_of: Callable[[str], PageStanding], quote: Callable[[Statement], Quote]
) -> Finding | None:
    """Makes the finding if one topic has exactly two versions, and no page gives both in its own content."""
    sides: dict[str, list[Statement]] = defaultdict(list)
    for detail in details:
        sides[detail.key].append(detail.statement)
    if len(sides) != 2 or len({each.statement.edition for each in details}) > 1:
        return None
    first, second = (side for _, side in sorted(sides.items()))
    if _in_content(first) & _in_content(second):
        return None
    usual, odd, ground = likelier_right(first, second, standing_of)
    model = next(each for each in details if each.statement is usual[0])
    summary = say(
        "{name} has “{odd}” in one place and “{usual}” in another",
        name=model.name,
        odd=odd[0].part,
        usual=usual[0].part,
    )
    if model.ladder:
        reason = say("These places give one person different job titles.")
    else:
        reason = say("These places give one name different postal addresses.")
    reason = with_ground(reason, ground, max(len(usual), len(odd)) >= MOST_PLACES)
    return Finding(Kind.SUSPECT, model.topic, summary, reason, joined(map(quote, odd)), joined(map(quote, usual)), 0.7)


def _in_content(side: list[Statement]) -> set[str]:
    return {each.url for each in side if not each.framed}


def _addresses(passage: Passage) -> Iterator[Detail]:
    if not (street := _STREET.search(passage.live)):
        return
    lines, at = passage.page.passages, passage.index
    rest = " ".join((passage.live, *(line.live for line in lines[at + 1 : at + ADDRESS_LINES])))
    if not (_POSTCODE.search(rest, street.end()) or "〒" in lines[at - 1].live + passage.live):
        return
    if not (name := _addressee(passage, street.start())):
        return
    statement = statement_at(Mention(passage, street.span()))
    context = statement.context
    if not _ONE_OF_SEVERAL.search(fold(f"{name}|{context.heading}|{context.label}|{context.title}|{passage.live}")):
        said = [usual_form(word) for word in words(street[0]) if word not in _COMPASS]
        key = " ".join(word for word in said if word not in (*fold(_WAYS).split(), "丁目", "番", "番地"))
        yield Detail(" ".join(words(name)), "", key, name, statement)


def _addressee(passage: Passage, start: int) -> str | None:
    """Gives the name that heads an address, in its passage or on the lines above it in the same block."""
    above = passage.page.passages[max(passage.index - ADDRESS_LINES, 0) : passage.index]
    lines = [line.live for line in above if line.element is passage.element]
    parts = re.split(
        r", | [|·•–-] |: | (?:to|at) |\s?〒", "\n".join((*lines, passage.live[:start])).replace("\n", ", ")
    )
    for part in reversed(parts):
        if (part := part.strip(" ,:")) and not _PART_OF.search(fold(part)) and not any(map(str.isdigit, part)):
            is_whole = len(part) <= LONGEST_BARE and len(words(part)) > 1 and "address" not in fold(part)
            return part if is_whole and is_name(part) else None
    return None


def _titles(passage: Passage) -> Iterator[Detail]:
    """Yields a title that follows a name at the start of its passage, or that opens the line below a name."""
    if not (title := _TITLE.search(passage.live, 0, 2 * LONGEST_BARE)):
        return
    before = passage.live[: title.start()]
    if not before and passage.index:
        above = passage.page.passages[passage.index - 1]
        is_tied = above.element is passage.element or is_heading(above) or above.element.tag in ("td", "dt")
        before = f"{above.live}, " if is_tied and not is_heading(passage) and passage.element.tag != "dt" else ""
    if not (joint := _BEFORE_TITLE.search(before)):
        return
    name = _HONORIFIC.sub("", before[: joint.start()])
    if _PERSON.fullmatch(name) and not _TITLE.search(name):
        ladder = fold(title["ladder"] or "教授")
        if ladder not in ("professor", "lecturer", "教授") and (field := _OF_WHAT.match(passage.live, title.end())):
            ladder += " " + " ".join(words(field[1]))  # one may be director of one thing and deputy director of another
        statement = statement_at(Mention(passage, title.span()))
        yield Detail("".join(words(name.replace(" ", ""))), ladder, " ".join(words(title[0])), name, statement)
