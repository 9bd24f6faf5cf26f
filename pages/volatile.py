"""Recognises text that changes by itself, by its label or its form: clocks, counters, tokens and teasers."""

import re
from itertools import islice

from pages.context import context_of, is_heading
from pages.page import Passage, Span, remembered
from pages.spans import upwards
from pages.values import ValueKind
from pages.words import fold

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


def is_volatile(passage: Passage, span: Span | None = None) -> bool:
    """Says whether a span of a passage, or else any of its values, is expected to change from day to day."""
    spans = [span] if span else [(value.start, value.end) for value in passage.values]
    contacts = {(v.start, v.end) for v in passage.values if v.kind in (ValueKind.PHONE, ValueKind.EMAIL)}
    if span in contacts:  # no script makes one up, whatever stands around it
        return False
    return _is_teaser(passage) or any(_is_stamp(passage, start, end) for start, end in spans)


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
