"""Judges whether a 200 is the page that was asked for: not a notice in its place, an empty one, or half of it."""

import re
from dataclasses import replace

from monitor.crawl import tuning
from monitor.crawl.errors import DoubtError, FetchError, GoneError
from monitor.crawl.notices import is_bare, is_empty, is_shell, notice_on
from monitor.crawl.reading import Notice, Reading
from pages.document import Document, Format
from pages.markup.skim import Skim, skim
from pages.message import say
from pages.words import words

_REFUSALS = {
    Notice.MAINTENANCE: say("a maintenance or error notice stands in its place"),
    Notice.BOT_CHECK: say("a check for robots stands in its place"),
    Notice.SIGN_IN: say("a sign-in page stands in its place"),
    Notice.NOT_FOUND: say("a “not found” page stands in its place"),
}
_END = re.compile(rb"</html\s*>", re.I)
_CLOSING_TAGS = re.compile(rb"(?:\s*</\w+>)*\s*")


def vet_first(document: Document, is_start: bool, was_diverted: bool) -> None:
    """For an address with no earlier version to go by. Sites do have real pages about maintenance and signing in."""
    page = skim(document)
    if not (page.is_sparse and (notice := notice_on(page))):
        return
    is_plain_notice = is_bare(page) and notice_on(replace(page, text=f"{page.title}\n{page.heading}"))
    is_never_a_page = is_start or notice in (Notice.BOT_CHECK, Notice.NOT_FOUND)
    if (was_diverted and notice is Notice.SIGN_IN) or (is_plain_notice and (was_diverted or is_never_a_page)):
        raise _refusal(notice)


def looks_odd(document: Document, reading: Reading) -> bool:
    """Whether it is worth comparing with the last version."""
    return bool(reading.notice) or reading.is_empty or reading.is_shell or not _is_closed(document)


def vet_change(new: Document, old: Document, is_confirmed_whole: bool) -> None:
    """`is_confirmed_whole`: the server has sent it for the second time, and stated its length."""
    page, before = skim(new), skim(old)
    notice = notice_on(page)
    always_read_so = notice is notice_on(before) and (page.title, page.heading) == (before.title, before.heading)
    if notice and not always_read_so and _replaces(page, before):
        raise _refusal(notice)
    if (is_empty(page) and not is_empty(before)) or (
        is_shell(page) and not is_shell(before) and _replaces(page, before)
    ):
        raise DoubtError(say("it is empty"))
    lost_its_end = _is_closed(old) and not _is_closed(new) and len(new.body) < len(old.body)
    if lost_its_end and (not is_confirmed_whole or _is_start_of(new.body, old.body)):
        raise DoubtError(say("it broke off part-way"))


def _refusal(notice: Notice) -> FetchError:
    return (GoneError if notice is Notice.NOT_FOUND else FetchError)(_REFUSALS[notice])


def _replaces(new: Skim, old: Skim) -> bool:
    """Whether the old page's content is gone, which it is not when a banner is added to it."""
    before, after = (set(words(page.text.removeprefix(page.title))) for page in (old, new))
    lost = len(before - after)
    if lost > tuning.LOST_TO_NOTICE * len(before):
        return True
    # Inside the site's template, menus and footer stay; there it is the heading that goes with the text.
    return (new.title, new.heading) != (old.title, old.heading) and lost > len(after - before) / 2


def _is_closed(document: Document) -> bool:
    """The closing tag is optional, so only its loss says anything."""
    body = document.body
    return document.format is not Format.HTML or bool(_END.search(body, max(len(body) - 256, 0)) or _END.search(body))


def _is_start_of(new: bytes, old: bytes) -> bool:
    """Whether it is the old page cut short, perhaps with an edit before the cut, and not one written anew."""
    return old.startswith(new[: tuning.SAME_START]) and not _CLOSING_TAGS.fullmatch(old, len(new))
