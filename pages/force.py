"""Recognises text that does not speak for today: what is hidden, what changes by itself, and records of the past.

A record of the past rightly keeps an old fact. It is known by its words and its markup, never by its address alone.
"""

import re
from itertools import islice, takewhile
from urllib.parse import unquote, urlsplit

from pages.context import LONGEST_BARE, context_of, in_frame, is_heading, page_title, position_of
from pages.document import Format
from pages.page import HEADINGS, Element, Page, Passage, Span, remembered, upwards
from pages.values import ValueKind, find_values
from pages.words import fold

_WIDGET_NAME = re.compile(
    r"tab(?!le)|accordion|collaps|toggle|expand|panel?|modal|dialog|pop-?(?:up|over)|lightbox|overlay|drop-?down|menu"
    r"|slide|carousel|tooltip|answer|faq|more|detail|abstract|step|lang|js-",
    re.I,
)
_WIDGET_ATTRIBUTES = ("role", "aria-labelledby", "aria-hidden", "data-state", "x-show", "v-show", "ng-show", "lang")
_TITLES = (HEADINGS - {"h1"}) | {"dt"}


LABEL_REACH = 40  # characters between a label and the value that it speaks of
LONGEST_STAMP = 60  # characters of a line that is a label or a stamp and nothing else
NAMED_DEPTH = 4  # elements above a passage whose class speaks for it; higher ones describe the whole page
TEASER_REACH = 2  # passages after a heading that it speaks for, whatever the markup

_BEFORE = re.compile(
    r"\b(?:last[ -](?:updated?|modified|edited|reviewed|revised|changed?|checked|built|generated|published|login)"
    r"|(?:page|site) (?:updated|generated|created|rendered|loaded)|(?:generated|built|retrieved|accessed) (?:on|at|in)"
    r"|current (?:time|date)|(?:local|server) time|today is|time now|you are visitor|visitor (?:number|no|count)"
    r"|zuletzt (?:aktualisiert|geändert|bearbeitet)|letzte (?:änderung|aktualisierung)|mise? à jour"
    r"|dernière modification|última (?:actualización|modificación|atualização)|ultimo aggiornamento"
    r"|laatst (?:bijgewerkt|gewijzigd)|senast uppdaterad|ostatnia aktualizacja|обновлено)\b[^.!?|]{0,100}+$"
    r"|^\W*+(?:updated?|modified|posted|published|revised|generated|as of|stand(?=:)|aktualisiert|actualizado)"
    r"(?: on| at| am| el)?\W*+(?:\w{1,9}day\W*+)?(?:\d[^a-z]*+(?:[a-z]++[^a-z]++){0,2})?$"
    r"|\b(?:views|visits|hits|visitors|likes|comments|downloads|followers|besucher|aufrufe|build|revision|commit"
    r"|token|nonce|session id|request id|ray id|weather|temperature|cart|basket)(?=\W*+$)\W*[:#(]"
    r"|(?:最終更新|更新日|掲載日|投稿日|現在時刻|現在の時刻|あなたは|閲覧数|訪問者|アクセス数|カウンタ|最后更新|更新时间"
    r"|最後更新|최종 수정)[^。]{0,100}+$|(?:今日|本日|昨日|累計)\s*:\s*$"
)
# A count is read from its first digit only, and has a bounded length, so that a long run of digits is read once.
_COUNT = r"(?<!\d)\d[\d,.]{0,20}+\s*+"
_WITH_VALUE = re.compile(
    rf"{_COUNT}k?\s*+(?:views?|hits|likes?|comments?|repl(?:y|ies)|shares|followers|downloads|reviews?|ratings?|votes?"
    r"|(?:users?|people|visitors?|guests?|members?) (?:online|viewing|today|so far|since)|in stock|items? in|min read"
    r"|kommentare?|aufrufe|commentaires?|vues|comentarios?)\b"
    rf"|{_COUNT}(?:\w{{1,20}}+ ){{0,2}}(?:ago|left|to go|remaining)\b|\b(?:vor|il y a|hace) \d+ \w+"
    rf"|{_COUNT}(?:d|days?)\W+\d+\s*(?:h|hours?|hrs?)\b[\d\W]*(?:m\w*[\d\W]*)?"
    rf"|{_COUNT}(?:秒|分|時間)前(?!に|まで|から)|(?:あと|残り)\s*\d+|{_COUNT}(?:人目|番目)の(?:訪問|お客|来訪)"
    rf"|{_COUNT}件の(?:コメント|レビュー)|[\d年月日/.-]{{4,30}}+\s*+(?:更新|現在)|-?{_COUNT}°\s*[cf]\b"
    r"|(?:©|\(c\)|copyright)[^\d]{0,40}\d{4}(?:\s*[-–~]\s*\d{2,4})?|\d{4}\s*©"
    r"|(?:\d{4}-\d\d-\d\d[t ])?\d\d?:\d\d:(?!00|59)\d\d|\bpage \d+ of \d+|(?<!\d)\d++\s*[-–]\s*\d+ of \d+"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{12,}\b(?!@)|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
)
_TEASER_HEADING = re.compile(
    r"\b(?:of the (?:day|week|month)|random|featured|trending|related|recommended|you (?:may|might) (?:also )?like"
    r"|(?:most|recently) (?:read|viewed|popular)|(?:recent|latest|popular) (?:posts?|articles|comments|tweets|stories)"
    r"|also (?:bought|viewed)|best ?sellers|new arrivals|did you know|weather|ähnliche|neueste beiträge)\b"
    r"|関連(?:記事|商品)|(?:人気|新着|おすすめ|最近|最新)の?(?:記事|商品|投稿)|ランキング|今日の(?:一言|天気)|ピックアップ"
)
_VOLATILE_NAME = re.compile(
    r"(?:^|[ _-])(?:clock|countdown|hit-?counter|weather|random|related|upsells?|advert\w*|timestamp|last-?updated?"
    r"|last-?modified|breadcrumbs?|pagination|pager)(?:$|[ _-])",
    re.I,
)
_OUTLINE_NUMBER = re.compile(r"(?:(?:[A-Z]|\d\d?)(?:\.\d\d?){0,9}[.)]|[\[(]\d{1,9}[\])])(?= \D)")
_NUMBERED = re.compile(
    r"(?:\b(?:table|figure|fig\.|section|chapter|example|step|appendix)|[§図表])\W{0,9}(?:[a-z]\.)?$"
)
_TURNS_PAGE = re.compile(
    r"\W*(?:next|prev|previous|older|newer|up|back|weiter|zurück|suivant|précédent|[前次][への].{0,4})"
    r"(?: (?:pages?|posts?|articles?|entry|entries|chapter|section|topic|seite))?\W*"
)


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
def is_hidden_for_good(passage: Passage) -> bool:
    """Says whether `hidden` or an inline style hides a passage, with no sign of a way to show it."""
    if not passage.element.hidden or in_frame(passage):
        return False
    *_, block = (holder for holder in upwards(passage.element) if holder.hidden)
    if not block.parent or block.tag == "body":  # hidden until a script has loaded
        return False
    return not (_is_widget(block) or _is_widget(block.parent) or _is_named_elsewhere(block) or _has_opener(block))


def _is_widget(element: Element) -> bool:
    if element.tag in ("body", "main", "html"):
        return False
    is_named = _WIDGET_NAME.search(f"{element.attr('id')} {element.attr('class')}")
    return bool(is_named) or element.attr("hidden") == "until-found" or any(map(element.attr, _WIDGET_ATTRIBUTES))


def _is_named_elsewhere(block: Element) -> bool:
    """Says whether the page refers to a block's id, as a link, an `aria-controls` or a script may."""
    name = re.escape(block.attr("id").encode(errors="replace"))
    return bool(name) and len(re.findall(rb"""["'#]%b(?![\w-])""" % name, block.page.document.body)) > 1


def _has_opener(block: Element) -> bool:
    """Says whether a hidden block follows a control, or a title that has nothing else under it."""
    siblings, position = block.parent.children if block.parent else [], position_of(block)
    if not position:
        return False
    before, after = siblings[position - 1], siblings[position + 1 : position + 2]
    if before.tag in _TITLES and all(each.tag == before.tag for each in after):
        return True
    return any(map(_is_control, (before, *before.children)))


def _is_control(element: Element) -> bool:
    stays_on_page = element.attr("href").startswith(("#", "javascript:"))
    return element.tag == "button" or stays_on_page or bool(element.attr("onclick") or element.attr("aria-expanded"))


def is_volatile(passage: Passage, span: Span | None = None) -> bool:
    """Says whether a span of a passage, or else any of its values, is expected to change from day to day."""
    spans = [span] if span else [(value.start, value.end) for value in passage.values]
    if not (_is_teaser(passage) or any(_is_stamp(passage, start, end) for start, end in spans)):
        return False
    # No script makes up a phone number or an e-mail address, whatever stands around it.
    return not any((v.start, v.end) == span for v in passage.values if v.kind in (ValueKind.PHONE, ValueKind.EMAIL))


def _is_stamp(passage: Passage, start: int, end: int) -> bool:
    text, is_short = passage.text, len(passage.text) <= LONGEST_STAMP
    before, part = fold(text[max(start - LABEL_REACH, 0) : start]), fold(text[start:end])
    if is_numbering(text, start, end) or (is_short and _TURNS_PAGE.fullmatch(part) and passage.links):
        return True
    around = before + part + fold(text[end : end + LABEL_REACH])
    if not any(map(str.isdigit, around)):
        return False
    forms = _WITH_VALUE.finditer(around) if any(map(str.isdigit, part)) else ()
    if any(form.start() < len(before + part) and form.end() > len(before) for form in forms):
        return True
    cut_off = "x" * (start > LABEL_REACH)  # so that a label which must open its line does not match in mid-line
    if _BEFORE.search(cut_off + before):
        return True
    return is_short and bool(_BEFORE.search(fold(context_of(passage).label).rstrip(": ") + ":"))


def is_numbering(text: str, start: int, end: int) -> bool:
    """Says whether a span numbers a section, table or step, and so changes whenever one is put in before it."""
    outline = _OUTLINE_NUMBER.match(text)
    if outline and start < end <= outline.end():  # a date such as `1. Mai` runs on past it
        return True
    before = fold(text[max(start - LABEL_REACH, 0) : start])
    return text[start:end].replace(".", "").isdigit() and bool(_NUMBERED.search(before))


@remembered
def _is_teaser(passage: Passage) -> bool:
    page, heading = passage.page, passage.page.headings[passage.index]
    label, colon, _ = passage.text[: LONGEST_STAMP + 1].replace("：", ":").partition(":")
    titles = [label] if colon else []
    if heading and passage.index - heading.index <= TEASER_REACH:
        titles.append(heading.text)
    for holder in islice(upwards(passage.element), NAMED_DEPTH):
        if holder.parent is None or holder.tag in ("body", "main", "article"):
            break
        if _VOLATILE_NAME.search(f"{holder.attr('id')} {holder.attr('class')}"):
            return True
        if heading and holder.start <= heading.start:
            titles.append(heading.text)
        if is_heading(first := page.passage_at(holder.start)):
            titles.append(first.text)
    return any(len(title) <= LONGEST_STAMP and _TEASER_HEADING.search(fold(title)) for title in titles)


@remembered
def is_post(page: Page) -> bool:
    """Says whether a page is a feed or a news post, by its markup or by a post's address with a date at the top."""
    if page.document.format is not Format.HTML:
        return bool(page.select("rss, feed"))
    if any(map(_POST_TYPE.search, page.landmarks.json_ld)) or page.select(_POST_MARKUP):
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
