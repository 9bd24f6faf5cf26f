"""Recognises records of the past, which rightly keep an old fact, by what they say and how they are marked up.

An address is only ever a hint, which the page must bear out.
"""

import re
from itertools import islice, takewhile
from urllib.parse import unquote, urlsplit

from pages.context import LONGEST_BARE, context_of, in_frame, page_title
from pages.document import Format
from pages.page import Page, Passage, remembered
from pages.spans import upwards
from pages.values import ValueKind, find_values
from pages.words import fold

ENTRY_REACH = 3  # passages from the date of a news entry to the last that it still dates
BYLINE_REACH = 4  # passages from a post's title to its date

_YEAR = re.compile(r"(?<!\d)(?:19[89]\d|20[0-4]\d)(?!\d)")
_NEWS = (
    r"news|blogs?|posts?|press-releases?|announcements?|newsletters?|diary|oshirase|aktuelles|nachrichten|actualites"
    r"|noticias|notizie|nieuws"
)
_FILING_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?:[/_-](?:0[1-9]|1[0-2])[/_-]|(?:0[1-9]|1[0-2])[0-3]\d(?!\d))")
_POST_ADDRESS = re.compile(
    rf"/(?:{_NEWS})/(?!index\.\w+$|page/)[^/]+|/(?:topics|info|entry|press)/\d|{_FILING_DATE.pattern}"
)
_VERSION_FOLDER = re.compile(r"/v?(\d+(?:\.[\dx]+)+|(?<=v)\d+)(?=/)")
_POSTED = ("posted", "published", "veröffentlicht", "publié", "publicado", "投稿日", "掲載日")
_POST_TYPE = re.compile(r'"@type"\s*:\s*"(?:BlogPosting|NewsArticle)"')
_POST_MARKUP = 'body.single-post, [itemtype$="/BlogPosting"], [itemtype$="/NewsArticle"], .h-entry .dt-published'
NEWS_TITLE = re.compile(
    rf"\b(?:{_NEWS}|updates|what.s new|neuigkeiten|actualités)\b|お知らせ|ニュース|新着|更新|新闻|公告|공지"
)
_PAST_TITLE = re.compile(
    r"^\W*(?:(?:our |the )?(?:past|previous|former|earlier) \w+|(?:\w+ )?archives?[\W\d]*$|alumni\b"
    r"|(?:our|(?:a )?brief|version|revision|release|change|update) history\b"
    r"|minutes of|vergangene|frühere|ehemalige|rückblick|ancien(?:ne)?s\b)|\b(?:anteriores|précédente?s)\W*$"
    r"|\bchange ?log\b|\brelease notes\b|過去の|歴代|沿革|履歴|昨年度|前回の|活動報告|開催報告|バックナンバー|議事録"
)
_HISTORY = re.compile(r"\W*(?:\w+ )?history[\W\d]*")  # may also name a course, so it needs a year too


@remembered
def is_post(page: Page) -> bool:
    """Says whether a page is a feed or a news post, by its markup or by a post's address with a date at the top."""
    if page.document.format is not Format.HTML:
        return bool(page.select("rss, feed"))
    if any(map(_POST_TYPE.search, page.json_ld)) or page.select(_POST_MARKUP):
        return True
    if not _POST_ADDRESS.search(_path(page.url)):
        return False
    title = next((line.index for line in page.passages if line.live == page_title(page) and line.index), 0)
    top = (line for line in page.passages[max(title - BYLINE_REACH, 0) :] if not in_frame(line))
    return any(map(_is_byline, islice(top, 2 * BYLINE_REACH)))


@remembered
def edition_of(page: Page) -> str:
    """Returns the year or version that a page's address names and its text repeats, such as `2.4`, or nothing."""
    path = _FILING_DATE.sub("/", _path(page.url))
    named = _YEAR.findall(path) or [number.removesuffix(".x") for number in _VERSION_FOLDER.findall(path)]
    # A number that the text only has as part of a code, as in CS2010, is no year.
    stated = (each for each in named if re.search(rf"(?<![\d.])(?<![A-Za-z]{{2}}){re.escape(each)}(?!\d)", page.text))
    return str(max(stated, default=""))


def years_in(text: str) -> list[int]:
    return [int(year) for year in _YEAR.findall(fold(text))]


@remembered
def records_the_past(passage: Passage) -> bool:
    """Says whether a passage is in a post or a dated news entry, or under a heading such as "Past events"."""
    if in_frame(passage):
        return False
    context = context_of(passage)
    titles = (context.heading, context.section, context.title)
    if any(_HISTORY.fullmatch(fold(title)) for title in titles) and _names_a_year(passage):
        return True
    return is_post(passage.page.whole) or any(_PAST_TITLE.search(fold(t)) for t in titles) or _is_dated_entry(passage)


def _names_a_year(passage: Passage) -> bool:
    """Says whether a passage or its label has a year by itself, as an entry of a chronicle does."""
    values = (*passage.values, *find_values(context_of(passage).label, passage.page.language))
    return any(value.is_year for value in values)


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).lower()


def _is_byline(line: Passage) -> bool:
    """Says whether a line is a full date with little else, and no label that makes it the date of something."""
    is_dated = any(value.kind is ValueKind.DATE and value.year and value.day for value in line.values)
    text = fold(line.text)
    return is_dated and len(text) <= LONGEST_BARE and (text.startswith(_POSTED) or not re.search(r"\D:", text))


def _is_dated_entry(passage: Passage) -> bool:
    page = passage.page
    earlier = page.passages[max(passage.index - ENTRY_REACH, 0) : passage.index + 1]
    dateline = next((line for line in reversed(earlier) if _is_dateline(line, line is passage)), None)
    if not dateline:
        return False
    titles = [_path(page.url), page.title, context_of(dateline).heading]
    for holder in takewhile(lambda element: element.tag != "body", upwards(passage.element)):
        first = page.passage_at(holder.start)
        titles += [holder.attr("id"), holder.attr("class"), "" if first.links else first.text[:LONGEST_BARE]]
    return fold(dateline.text).startswith(_POSTED) or bool(NEWS_TITLE.search(fold(" ".join(titles))))


def _is_dateline(line: Passage, own: bool) -> bool:
    """Says whether a line dates an entry: an unlabelled date opens the entry or stands on a short line above it."""
    if not (own or len(line.text) <= LONGEST_BARE) or not line.values:
        return False
    date = line.values[0]
    opening = fold(line.text[: date.start]).strip(" [(【・")
    if date.kind is not ValueKind.DATE or (opening and not opening.startswith(_POSTED)):
        return False
    context = context_of(line)
    return not (context.label and context.label == context.before)
