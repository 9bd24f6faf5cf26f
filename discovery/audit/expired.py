"""Finds what a page presents as open, coming or the present price, and when that is over."""

import re
from calendar import monthrange
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

from constraints.findings import Finding, Quote
from constraints.kinds import Kind
from discovery.audit.weekdays import dates_in
from pages.context import LONGEST_BARE, Region
from pages.force import NEWS_TITLE, years_in
from pages.message import say, say_count
from pages.statement_table import StatementTable
from pages.statements import Force, Statement
from pages.values import Value, ValueKind
from pages.vocabulary import DEADLINE
from pages.words import fold

KEY_PREFIX = "expired:"
LONG_PAST = timedelta(days=60)  # time enough for a page's keeper to take a notice down unasked
TIMETABLE = 4  # dates under one heading that make it a timetable

# Words that ask the reader to act, or that say that something holds.
_OPEN = re.compile(
    r"\b(?:now (?:open|accepting|enrolling|hiring|recruiting|taking|booking)|(?:is|are) (?:now )?open(?! to)"
    r"|(?:apply|register|book|sign up|enrol+|rsvp|order) (?:now|today|here|online|by|before)|open until|on sale"
    r"|are invited|join us|save the date|(?:we are|we.re) (?:hiring|recruiting)|valid (?:until|through|till|to)"
    r"|(?:applications?|registrations?|bookings?|entries|nominations) (?:will )?(?:closes?|are due|must be)"
    r"|offer ends|closing date|jetzt (?:anmelden|bewerben|buchen)|(?:bewerben|melden) sie sich|gültig bis|wir laden"
    r"|inscrivez-vous|postulez|sont ouvertes|valables? jusqu|inscríbete|abiertas?|abertas|válid[oa]s? hasta"
    r"|iscriviti|inscreva-se|meld je aan)|募集中|受付中|募集して(?:い|おり)ます|募集します|お申し?込みください|まで有効"
)
_COMING = re.compile(
    r"\b(?:upcoming|forthcoming|coming (?:up|soon)|(?:^|our |the )next (?!day|page|post|article|step|generation)\w+"
    r"|will (?:be held|take place|be closed|(?:re)?open|start|begin|run)|takes place"
    r"|nächste[rsn]?|kommende[rn]?|prochaine?s?|aura lieu|à venir|próxim[oa]s?|tendrá lugar|prossim[oaie])\b"
    r"|次回|今後の予定|開催予定|開催(?:いた)?します|開催されます|予定(?:です|しています|しております)"
)
# A deadline must be for one of these, if nothing else says that it is open, since homework is due too.
_APPLYING = re.compile(
    r"\b(?:appl(?:y|ications?)|regist|enrol|booking|anmelde|bewerbung|inscri|candidature)|応募|申込|出願"
)
# Words that say that it is over or has no end, or that the date is when something began or was written.
_OVER = re.compile(
    r"\b(?:was|were|had|took|(?<!be )(?:held|closed)|ended|is (?:now )?over|passed|expired|no longer|thank(?:s| you)"
    r"|cancell?ed|since|as of|effective|posted|published|updated|born|last (?:year|time)|filled|rolling|continue"
    r"|fand|war|wurde|seit|geschlossen|a eu|depuis|terminée?s?|cerrad[oa]s?|desde)\b"
    r"|ました|終了|締め?切り?済|以降|現在|改定|施行"
)
_CLOSED = re.compile(r"\b(?:is|are|has|have) (?:now )?(?:closed|ended)|終了しました|締め切りました")
_FROM = re.compile(r"\b(?:from|starting|after|ab(?: dem)?|à partir du|(?<!will )opens?(?: on)?)\W*(?:the )?$")
_PRICE_LIST = re.compile(
    r"\b(?:fees|prices|price list|rates|tuition|preise|gebühren|beiträge|tarifs|precios)\b|料金|学費"
)
_LIST_OF_POSTS = re.compile(r"/(?:category|tags?|author|archives?|page)/.")
_SECOND_YEAR = re.compile(r"[/–-]\d\d(?!\d)")  # the end of "2021/22"
# The name of one edition of an event, where it has no year in full.
_NUMBERED = re.compile(r"['’]\d\d\b|\b\d+(?:st|nd|rd|th)\b|第\s?\d+\s?回")


class Offer(NamedTuple):
    """A date that a page presents as open or coming, or the year of its prices."""

    statement: Statement
    last_day: date
    is_invitation: bool  # it asks the reader to act, and does not merely announce

    @property
    def expires(self) -> date:
        return self.last_day + LONG_PAST


def may_offer(statement: Statement) -> bool:
    """Says whether a statement is a date or price of the sort without which a page makes no offer."""
    value = statement.value
    is_dated = value and (value.kind is ValueKind.MONEY or (value.kind is ValueKind.DATE and value.year))
    return bool(is_dated)


def offers_in(table: StatementTable, site_title: str) -> list[Offer]:
    """Gives the last offer in each section of a page. A later date in the section keeps it alive, whatever it is of.

    A site or address that is named after a year is the record of that year, and its future tense misleads nobody.
    """
    latest: dict[tuple[str, str], date] = {}
    offers: dict[tuple[str, str], Offer] = {}
    dates = dates_in(table)
    counts = Counter(each.context.heading for each, _ in dates)
    closed = {said.context.heading for said, _ in dates if _CLOSED.search(fold(_with_neighbours(said)))}
    for statement, value in dates:
        if not (day := _last_day(value)) or statement.context.heading in closed:
            continue
        section = (statement.context.region, statement.context.heading)
        latest[section] = max(day, latest.get(section, day))
        is_later = section not in offers or day > offers[section].last_day
        if is_later and (offer := _offer(statement, day, counts[statement.context.heading] >= TIMETABLE)):
            offers[section] = offer
    found = [*(offer._replace(last_day=latest[section]) for section, offer in offers.items()), *_price_list(table)]
    return [offer for offer in found if not _is_of_edition(offer, site_title)]


def expired_finding(offers: Sequence[Offer], places: Sequence[Quote], site: str) -> Finding:
    """Makes one finding of a page's expired offers. Pages of the `site` that end on the same day have the same key."""
    last = max(offers, key=lambda offer: offer.last_day)
    value = last.statement.value
    if value and value.kind is ValueKind.DATE:
        summary = say_count(
            "{count} page still presents “{date}” as open or coming",
            "{count} pages still present “{date}” as open or coming",
            1,
            date=value.written_out,
        )
    else:
        summary = say_count(
            "{count} page still gives the prices of {year}",
            "{count} pages still give the prices of {year}",
            1,
            year=last.statement.part,
        )
    reason = say("That is long past. Update the page, say on it that this is over, or list it under archive.")
    weight = 0.8 if any(offer.is_invitation for offer in offers) else 0.6
    return Finding(Kind.EXPIRED, f"{KEY_PREFIX}{last.last_day} {site}", summary, reason, tuple(places), weight=weight)


def _last_day(value: Value) -> date | None:
    if not (value.year and value.month):
        return None
    days = [day for reading in (value, *value.others) if (day := reading.as_date())]
    return max(days, default=date(value.year, value.month, monthrange(value.year, value.month)[1]))


def _with_neighbours(statement: Statement) -> str:
    return f"{statement.context.before} {statement.live} {statement.context.after}"


def _is_in_force(statement: Statement) -> bool:
    context = statement.context
    is_shown = context.region is not Region.METADATA and not context.is_code
    return is_shown and statement.force is Force.CURRENT


def _offer(statement: Statement, day: date, is_timetable: bool) -> Offer | None:
    """Returns the offer that the words around a date make, if any. In a timetable, a deadline alone makes none."""
    if not _is_in_force(statement):
        return None
    context, (left, right) = statement.context, statement.sentence
    start, end = left[-1].start if left else statement.span[0], right[-1].end if right else statement.span[1]
    titles, beside = (
        [fold(text) for text in texts if len(text) <= LONGEST_BARE]
        for texts in ((context.label, context.heading), (context.before, context.after))
    )
    own, around = [fold(statement.live[start:end]), *titles], [fold(statement.live), *titles, *beside]
    if any(map(_OVER.search, around)) or _FROM.search(fold(statement.live[start : statement.span[0]])):
        return None
    is_deadline = DEADLINE in statement.label_words
    if any(map(_OPEN.search, around if is_deadline else own)):
        return Offer(statement, day, True)
    if NEWS_TITLE.search(fold(context.heading)):  # an entry of news keeps its future tense
        return None
    is_dateline = not left and bool(right)  # it may date an entry of news that tells of a deadline
    is_deadline = is_deadline and not is_timetable
    is_offered = any(map(_COMING.search, own)) or (is_deadline and not is_dateline and any(map(_APPLYING.search, own)))
    is_named_for_year = years_in(f"{context.title} {context.section} {context.heading}")
    return Offer(statement, day, False) if is_offered and not is_named_for_year else None


def _price_list(table: StatementTable) -> Iterator[Offer]:
    """Yields the title of a list of prices, if it names the page's last year. Prices often stand for a year more."""
    if not any(row.family == ValueKind.MONEY for row in table.rows):
        return
    said = [row.statement for row in table.rows]
    dated = [(year, each) for each in said if not each.framed for year in years_in(each.part)]
    last = max((year for year, _ in dated), default=0)
    for year, statement in dated:
        text = fold(statement.live)
        is_title = len(text) <= LONGEST_BARE and _PRICE_LIST.search(text) and statement.part.isdecimal()
        if year == last and is_title and _is_in_force(statement) and not _OVER.search(text):
            runs_on = bool(_SECOND_YEAR.match(statement.live, statement.span[1]))
            yield Offer(statement, date(year + runs_on + 1, 12, 31) - LONG_PAST, False)
            return


def _is_of_edition(offer: Offer, site_title: str) -> bool:
    statement = offer.statement
    is_of_its_year = any(abs(year - offer.last_day.year) <= 1 for year in years_in(site_title))
    path = urlsplit(statement.url).path
    is_filed = statement.edition or years_in(path) or (_LIST_OF_POSTS.search(path) and not statement.framed)
    return is_of_its_year or bool(is_filed or _NUMBERED.search(site_title))
