"""Finds what a page presents as open or coming, and when that is over."""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from constraints.findings import Finding, Kind, Quote
from discovery.audit.weekdays import day_of
from pages.archive import years_in
from pages.context import LONGEST_BARE, Region
from pages.message import say, say_count
from pages.statements import Force, Statement
from pages.values import Value, ValueKind
from pages.words import fold

KEY_PREFIX = "expired:"
LONG_PAST = timedelta(days=60)  # time enough for a page's keeper to take a notice down unasked

# Words that ask the reader to act, or that say that something holds or is to come.
_OPEN = re.compile(
    r"\b(?:now (?:open|accepting|enrolling|hiring|recruiting|taking|booking)|(?:is|are) (?:now )?(?:open(?! to)|invited)"
    r"|(?:apply|register|book|sign up|enrol+|rsvp|order) (?:now|today|here|online|by|before)|open until|on sale"
    r"|join us|save the date|(?:we are|we.re) (?:hiring|recruiting)|valid (?:until|through|till|to)|offer ends"
    r"|(?:applications?|registrations?|bookings?|entries|nominations) (?:will )?(?:closes?|are due|must be)"
    r"|closing date|jetzt (?:anmelden|bewerben|buchen)|(?:bewerben|melden) sie sich|gültig bis|wir laden"
    r"|inscrivez-vous|postulez|sont ouvertes|valables? jusqu|inscríbete|abiertas?|válid[oa]s? hasta"
    r"|iscriviti|inscreva-se|meld je aan)|募集中|受付中|募集して(?:い|おり)ます|募集します|お申し?込みください|まで有効"
)
_COMING = re.compile(
    r"\b(?:upcoming|forthcoming|coming (?:up|soon)|(?:our|the) next|^next (?!day|page|post|article|step)\w+"
    r"|will (?:be held|take place|be closed|(?:re)?open|start|begin|run)|takes place"
    r"|nächste[rsn]?|kommende[rn]?|prochaine?s?|aura lieu|à venir|próxim[oa]s?|tendrá lugar|prossim[oaie])\b"
    r"|次回|今後の予定|開催予定|開催(?:いた)?します|開催されます"
)
# Words that say that it is over, or that the date is when something began or was written.
_OVER = re.compile(
    r"\b(?:was|were|had|took|(?<!be )(?:held|closed)|ended|over|passed|expired|no longer|thank(?:s| you)|cancell?ed"
    r"|since|as of|effective|posted|published|updated|born|last (?:year|time)|fand|war|wurde|seit|geschlossen|a eu"
    r"|depuis|clos(?:es)? le|terminée?s?|cerrad[oa]s?|desde)\b|ました|終了|締め?切り?済|以降|現在|改定|施行"
)
_FROM = re.compile(r"\b(?:from|starting|after|ab(?: dem)?|à partir du|opens?(?: on)?)\W*(?:the )?$")


class Offer(NamedTuple):
    """A date that a page presents as open or coming."""

    statement: Statement
    last_day: date
    is_invitation: bool  # it asks the reader to act, and does not merely announce

    @property
    def expires(self) -> date:
        return self.last_day + LONG_PAST


def offers_in(statements: Sequence[Statement], site_title: str) -> list[Offer]:
    """Gives the last offer in each section of a page. A later date in the section keeps it alive, whatever it is of.

    A page or site that is named after a year is the record of that year, and its future tense misleads nobody.
    """
    latest: dict[tuple[str, str], date] = {}
    offers: dict[tuple[str, str], Offer] = {}
    for statement in statements:
        if not (statement.value and (day := _last_day(statement.value))) or statement.force is Force.VOLATILE:
            continue
        section = (statement.context.region, statement.context.heading)
        latest[section] = max(day, latest.get(section, day))
        is_later = section not in offers or day > offers[section].last_day
        if is_later and (offer := _offer(statement, day)) and not _is_of_edition(offer, site_title):
            offers[section] = offer
    return [offer._replace(last_day=latest[section]) for section, offer in offers.items()]


def expired_finding(offers: Sequence[Offer], places: Sequence[Quote], site: str) -> Finding:
    """Makes one finding of a page's expired offers. Pages of the `site` that end on the same day have the same key."""
    last = max(offers, key=lambda offer: offer.last_day)
    assert last.statement.value
    summary = say_count(
        "{count} page still presents “{date}” as open or coming",
        "{count} pages still present “{date}” as open or coming",
        1,
        date=last.statement.value.written_out,
    )
    reason = say("That date is long past. Update the page, say that it is over, or list the page under `archive`.")
    weight = 0.8 if any(offer.is_invitation for offer in offers) else 0.6
    return Finding(Kind.EXPIRED, f"{KEY_PREFIX}{last.last_day} {site}", summary, reason, tuple(places), weight=weight)


def _last_day(value: Value) -> date | None:
    if value.kind is not ValueKind.DATE or not (value.year and value.month):
        return None
    days = [day for reading in (value, *value.others) if (day := day_of(reading))]
    return max(days, default=date(value.year, value.month, monthrange(value.year, value.month)[1]))


def _offer(statement: Statement, day: date) -> Offer | None:
    context = statement.context
    if statement.force is not Force.CURRENT or context.region is Region.METADATA or context.markup.startswith("pre"):
        return None
    left, right = statement.sentence
    start, end = left[-1].start if left else statement.span[0], right[-1].end if right else statement.span[1]
    sentence, lead = fold(statement.live[start:end]), fold(statement.live[start : statement.span[0]])
    around = [fold(text) for text in (statement.live, context.label, context.heading, context.before, context.after)]
    if any(map(_OVER.search, around[:3])) or any(_OVER.search(t) for t in around[3:] if len(t) <= LONGEST_BARE):
        return None
    if _FROM.search(lead):
        return None
    if any(map(_OPEN.search, (sentence, *around[1:3]))):
        return Offer(statement, day, True)
    if "=deadline" in statement.label_words and any(map(_OPEN.search, around)):
        return Offer(statement, day, True)
    return Offer(statement, day, False) if any(map(_COMING.search, (sentence, *around[1:3]))) else None


def _is_of_edition(offer: Offer, site_title: str) -> bool:
    statement = offer.statement
    named = years_in(f"{statement.edition} {site_title} {'' if offer.is_invitation else statement.context.title}")
    return any(abs(year - offer.last_day.year) <= 1 for year in named) or bool(statement.edition)
