"""Pages and passages that record the past, and so rightly keep an old fact."""

import re
from itertools import takewhile
from urllib.parse import unquote, urlsplit

from pages.context import context_of, in_frame
from pages.document import Format
from pages.elements import Passage
from pages.page import Page
from pages.spans import upwards
from pages.values import ValueKind
from pages.words import fold

ENTRY_REACH = 3  # passages from the date of a news entry to the last that it still dates
LONGEST_DATELINE = 60  # characters

_YEAR = re.compile(r"(?<!\d)(?:19[89]\d|20[0-4]\d)(?!\d)")
_NEWS = (
    r"news|blogs?|posts?|press-releases?|announcements?|newsletters?|diary|oshirase|aktuelles|nachrichten|actualites"
    r"|noticias|notizie|nieuws"
)
_POST_ADDRESS = re.compile(
    rf"/(?:{_NEWS})/(?!index\.\w+$|page/)[^/]+|/(?:topics|info|entry|press)/\d"
    r"|(?<!\d)(?:19|20)\d\d(?:[/_-](?:0[1-9]|1[0-2])[/_-]|(?:0[1-9]|1[0-2])[0-3]\d(?!\d))"
)
_RECORD_ADDRESS = re.compile(
    r"[/_-](?:archives?|archived|archiv|archivo|minutes|change-?log|release-?notes|releases?(?=[/_-]v?\d)|backnumber"
    r"|kako|enkaku)(?:[/_.-]|\d|$)|/(?:past|previous)(?:[/.]|[_-]?(?:event|year|edition|conference))"
    r"|[/_-](?:old|backup|bak|copy|draft)(?:[/.]|$)|/(?:history|changes)\.\w+$"
)
_CODE = re.compile(  # of a course, room or product, which only looks like a year
    r"/(?:(?:course|module|unit|subject|room|product|item)s?/[a-z]+|cs|ee|math?|phys|chem|biol|econ|stat|engl|hist|psyc)"
    r"\d{4}"
)
_VERSION_FOLDER = re.compile(r"/v?(\d+(?:\.[\dx]+)+|(?<=v)\d+)(?=/)")
_POSTED = ("posted", "published", "投稿日", "掲載日")
_POST_TYPE = re.compile(r'"@type"\s*:\s*"(?:BlogPosting|NewsArticle)"')
_NEWS_TITLE = re.compile(
    rf"\b(?:{_NEWS}|updates|what.s new|neuigkeiten|actualités)\b|お知らせ|ニュース|新着|更新|新闻|公告|공지"
)
_PAST_TITLE = re.compile(
    r"^\W*(?:(?:our |the )?(?:past|previous|former|earlier) \w+|archives?\b|(?:\w+ )?history\W*$|alumni\b|change ?log"
    r"|release notes|vergangene|frühere|ehemalige|rückblick|ancien(?:ne)?s\b)|\b(?:anteriores|précédente?s)\W*$"
    r"|過去の|歴代|沿革|履歴|昨年度|前回の|活動報告|開催報告|バックナンバー"
)


def is_archive(page: Page) -> bool:
    """Whether it is a news post or feed, a log of changes or a page put by, going by its address and markup."""
    path = _path(page.url)
    return bool(_POST_ADDRESS.search(path) or _RECORD_ADDRESS.search(path)) or _is_post(page)


def edition_of(url: str) -> str:
    """The year or version that an address names, such as `2024` or `2.4`, or nothing."""
    path = _path(url)
    if years := _YEAR.findall(_CODE.sub("/", path)):
        return str(max(years))
    return match.group(1) if (match := _VERSION_FOLDER.search(path)) else ""


def latest_year(text: str) -> int | None:
    return max(map(int, _YEAR.findall(fold(text))), default=None)


def records_the_past(passage: Passage) -> bool:
    """Whether it is the content of an archive page, a dated news entry, or under a heading such as "Past events"."""
    if in_frame(passage):
        return False
    heading = fold(context_of(passage).heading)
    return is_archive(passage.page) or bool(_PAST_TITLE.search(heading)) or _is_dated_entry(passage)


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).lower()


def _is_post(page: Page) -> bool:
    if page.document.format is Format.XML:
        return bool(page.select("rss, feed"))
    return any(map(_POST_TYPE.search, page.json_ld)) or bool(page.select("body.single-post"))


def _is_dated_entry(passage: Passage) -> bool:
    page = passage.page
    earlier = page.passages[max(passage.index - ENTRY_REACH, 0) : passage.index + 1]
    dateline = next((line for line in reversed(earlier) if _is_dateline(line, line is passage)), None)
    if not dateline:
        return False
    titles = [_path(page.url), page.title, context_of(dateline).heading]
    for holder in takewhile(lambda element: element.tag != "body", upwards(passage.element)):
        first = page.passage_at(holder.start)
        titles += [holder.attr("id"), holder.attr("class"), "" if first.links else first.text[:LONGEST_DATELINE]]
    return fold(dateline.text).startswith(_POSTED) or bool(_NEWS_TITLE.search(fold(" ".join(titles))))


def _is_dateline(line: Passage, own: bool) -> bool:
    """A date that opens the entry itself, or that stands on a line of its own above it, with no label before it."""
    if not (own or len(line.text) <= LONGEST_DATELINE) or not line.values:
        return False
    date = line.values[0]
    opening = fold(line.text[: date.start]).strip(" [(【・")
    if date.kind is not ValueKind.DATE or (opening and not opening.startswith(_POSTED)):
        return False
    label = context_of(line).label
    return not (label and line.index and line.page.passages[line.index - 1].text == label)
