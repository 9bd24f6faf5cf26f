"""Makes the keys by which the index says which pages can matter to each check, so that no check reads the others."""

from collections.abc import Iterable
from enum import StrEnum

from discovery.audit.alignment import address_in_no_language, named_translations
from discovery.audit.details import Detail, details_of
from discovery.audit.expired import may_offer
from discovery.audit.weekdays import weekday_of
from pages.keys import target_key
from pages.page import Page
from pages.statements import statements_of


class AuditKey(StrEnum):
    """Something that a page has. The value is its key, which starts with a digit so that no word can be the same."""

    LINKS = "0links"
    WEEKDAYS = "0weekdays"
    OFFERS = "0offers"
    DETAILS = "0details"
    LANGUAGE_SWITCH = "0switch"


def audit_keys(page: Page) -> set[str]:
    """Gives all the keys under which the audit looks for a page."""
    statements, details = statements_of(page), details_of(page)
    traits = {
        AuditKey.LINKS: any(link.url for link in page.links),
        AuditKey.WEEKDAYS: any(weekday_of(each) is not None for each in statements),
        AuditKey.OFFERS: any(map(may_offer, statements)),
        AuditKey.DETAILS: details,
        AuditKey.LANGUAGE_SWITCH: named_translations(page),
    }
    keys = {parallel_key(page.url), *(trait.value for trait, has in traits.items() if has)}
    for detail in details:
        keys |= {topic_key(detail.topic), detail_key(detail)}
    return keys | {details_key(details)} if details else keys


def parallel_key(url: str) -> str:
    """Gives the key that a page shares with those whose address differs only in the language that it names."""
    return target_key(f"parallel {address_in_no_language(url)}")


def topic_key(topic: str) -> str:
    """Gives the key of the pages that give one name any address, or any rank of one ladder."""
    return target_key(topic)


def details_key(details: Iterable[Detail]) -> str:
    """Gives the key of the pages that have just these details, as all those with one footer may."""
    return target_key(" ".join(sorted({detail_key(each) for each in details})))


def detail_key(detail: Detail) -> str:
    """Gives the key of the pages that agree with a detail."""
    return target_key(f"{detail.topic}={detail.key}")
