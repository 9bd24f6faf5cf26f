"""Tells a real page from an error notice, a sign-in form or an empty shell that a server sent in its place."""

import re
from dataclasses import replace
from enum import Enum, auto
from urllib.parse import quote

from monitor.system.errors import AskAgainError, DoubtfulChangeError, FetchError, GoneError
from pages.document import Document, Format
from pages.message import say
from pages.page import Page
from pages.words import words

LOST_TO_NOTICE = 0.6  # share of its words that a page loses when a notice replaces it; edits lose far fewer
FEWEST_LOST = 6  # different words; a shorter page loses most of them in any edit
NOTICE_WORDS = 60  # different words that an error message may have, however short the page that it replaces
NOTICE_LINKS = 3  # a start page with more is a real one, whatever its title
SAME_START = 256  # bytes at the start that show two documents to come from one template
SHELL_WORDS = 3  # a page with scripts and no more words than this has yet to be drawn
LONGEST_SHELL = 400  # characters of menu and footer around an empty mount point
LONGEST_SPARSE = 1500  # characters of a notice or sign-in form, not counting white space


class Notice(Enum):
    """What a server may send in a page's place."""

    MAINTENANCE = auto()
    BOT_CHECK = auto()
    SIGN_IN = auto()
    NOT_FOUND = auto()


# For each notice: phrases that give it away anywhere, and words that do so only as a title or heading by themselves.
_WORDING = {
    Notice.MAINTENANCE: (
        r"(?:under|down for|closed for|offline for|undergoing|scheduled|planned|in) maintenance|maintenance mode"
        r"|be (?:right )?back (?:soon|shortly|online|in a)|be right back|(?:temporarily|briefly|service|site)"
        r" (?:is )?(?:currently )?(?:unavailable|offline|down)\b"
        r"|try again (?:later|in a few)|bad gateway|internal server error"
        r"|database (?:connection|error)|critical error|fatal error|account (?:has been )?suspended|welcome to nginx"
        r"|wartungsarbeiten|wartungsmodus|en maintenance|en mantenimiento|in manutenzione|em manutenção"
        r"|メンテナンス(?:中|を(?:実施|行))|アクセスが集中|维护中|점검 중",
        r"(?:site |website |system )?maintenance|under construction|coming soon|error|wartung|メンテナンス",
    ),
    Notice.BOT_CHECK: (
        r"just a moment|checking (?:your browser|if the site)|(?:are|you.re) (?:a )?human|(?:not|you) a (?:ro)?bot"
        r"|attention required|access (?:is |has been )?denied|unusual traffic|too many requests|captcha|ddos.guard"
        r"|enable javascript and cookies|request (?:was )?(?:blocked|rejected|unsuccessful)|been blocked"
        r"|pardon our interruption|waiting room|ロボットではありません",
        r"security check|forbidden|one moment,? please|(?:human|bot) verification",
    ),
    Notice.SIGN_IN: (
        r"(?:log|sign) ?in (?:is )?(?:required|to (?:continue|view|see|access))|(?:please|must) (?:log|sign) ?in"
        r"|session (?:has )?(?:expired|timed out)|authentication required|ログインしてください|ログインが必要",
        r"(?:log|sign)[ -]?(?:in|on)(?: to .*)?|single sign-on|anmelden|anmeldung|connexion|iniciar sesión|ログイン",
    ),
    Notice.NOT_FOUND: (
        r"(?:page|file|404)\W+(?:was )?not found|page (?:\w+ ){0,5}(?:does not|doesn.t|no longer) exists?"
        r"|page (?:\w+ ){0,5}(?:cannot|can.t|could not) be found|seite nicht gefunden|page introuvable"
        r"|página no encontrada|ページ[がは]見つかりません",
        r"(?:error )?404|not found",
    ),
}
_PHRASES = {notice: re.compile(phrases) for notice, (phrases, _) in _WORDING.items()}
_TITLES = {
    notice: re.compile(rf"(?:^|[|–—:-] )(?:{words})\W*(?:$| [|–—-])", re.M) for notice, (_, words) in _WORDING.items()
}
# The elements into which JavaScript frameworks draw a page.
_MOUNTS = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, app-root:empty"
_PASSWORD = 'input[type="password" i]'
_WAITING = re.compile(r"loading|javascript|読み込み中")
_REFUSALS = {
    Notice.MAINTENANCE: say("a maintenance or error notice stands in its place"),
    Notice.BOT_CHECK: say("a check for robots stands in its place"),
    Notice.SIGN_IN: say("a sign-in page stands in its place"),
    Notice.NOT_FOUND: say("a “not found” page stands in its place"),
}
# What stays when an error is shown inside the site's template.
_TEMPLATE = ("title, a, nav, header, footer, aside", "[role=navigation], [role=banner], [role=contentinfo]")
_REFUSED_PART = re.compile(rb"<!-- samepage: (4\d\d) for (\S+) -->")
_END = re.compile(rb"</html\s*>", re.I)
_CLOSING_TAGS = re.compile(rb"(?:\s*</\w+>)*\s*")


def may_be_notice(page: Page) -> bool:
    """Says whether a page has little text and few links, and reads like an error or sign-in page."""
    return _stands_alone(page) and bool(_notice_on(page))


def is_empty(page: Page) -> bool:
    """Says whether a page has no text but its title."""
    return _is_sparse(page) and " ".join(page.text.split()) == page.title


def is_shell(page: Page) -> bool:
    """Says whether a page is waiting for a script to fill it."""
    if len(page.text) > LONGEST_SHELL or not page.landmarks.has_script:
        return False
    lines = page.text.removeprefix(page.title).lower().splitlines()
    rest = " ".join(line for line in lines if not _WAITING.search(line))
    is_wordless = len(rest.split()) <= SHELL_WORDS and len(words(rest)) <= SHELL_WORDS
    return bool(page.select(_MOUNTS)) or (is_wordless and not any(map(str.isdigit, rest)))


def vet_first(document: Document, is_start: bool, was_diverted: bool) -> None:
    """Raises FetchError if a new address plainly shows a notice. A real page may well be about maintenance."""
    page = Page(document)
    if not (_is_sparse(page) and (notice := _notice_on(page))):
        return
    is_plain_notice = _stands_alone(page) and _notice_on(page, by_heading_only=True)
    is_never_a_page = is_start or notice in (Notice.BOT_CHECK, Notice.NOT_FOUND)
    if (was_diverted and notice is Notice.SIGN_IN) or (is_plain_notice and (was_diverted or is_never_a_page)):
        raise _refusal(notice)


def vet_change(new: Document, old: Document, is_confirmed_whole: bool, has_lasted: bool) -> None:
    """Raises FetchError if a known page's new text seems to come from a fault, and not from an edit.

    `is_confirmed_whole` means that the server has sent the page a second time and stated its length. `has_lasted`
    means that the page has been doubted for a day, after which a loss of text is believed.
    """
    if new.format is Format.PDF:  # no server sends a notice as one
        return
    page, before = Page(new), Page(old)
    is_mostly_lost = _is_mostly_lost(page, before)
    known = {url for _, url in _REFUSED_PART.findall(old.body)}
    for status, url in _REFUSED_PART.findall(new.body):
        if url not in known and (is_mostly_lost or not has_lasted):
            error = DoubtfulChangeError if not is_mostly_lost else GoneError if status == b"404" else FetchError
            answer = say("the server answers {status}", status=int(status))
            raise error(say("it needs {url}, and {reason}", url=url.decode(errors="replace")[:200], reason=answer))
    if new.format is Format.HTML:
        _vet_html(page, before, is_confirmed_whole)
    if is_mostly_lost and not has_lasted:
        raise DoubtfulChangeError(say("it has lost most of its text, which is believed only after a day"))


def note_refused_part(status: int, url: str) -> str:
    """Makes the comment by which a drawn page remembers a script or data that the server refused it.

    Many pages always ask for something that only a signed-in visitor gets, so only a new refusal is a fault.
    """
    return f"<!-- samepage: {status} for {quote(url.partition('?')[0], safe=':/%')} -->"


def _notice_on(page: Page, by_heading_only: bool = False) -> Notice | None:
    """Says which notice a page reads like. A real page may read so too, so this alone fails no known page."""
    top = "\n".join(text[:200] for text in _headlines(page)).lower()
    text = page.text.lower() if _is_sparse(page) and not by_heading_only else top
    for notice in Notice:
        if _TITLES[notice].search(top) or _PHRASES[notice].search(text):
            return notice
    return Notice.SIGN_IN if _is_sparse(page) and page.select(_PASSWORD) else None


def _headlines(page: Page) -> tuple[str, str]:
    """Returns a page's title and its first main heading."""
    return page.title, next((heading.text for heading in page.select("h1")), "")


def _is_sparse(page: Page) -> bool:
    """Says whether a page has no more text than a notice, a sign-in form or an empty shell may."""
    return len(page.text) - page.text.count(" ") - page.text.count("\n") <= LONGEST_SPARSE


def _stands_alone(page: Page) -> bool:
    """Says whether a page has as little text and as few links as a notice outside the site's template."""
    return _is_sparse(page) and len(page.landmarks.onward_links()) <= NOTICE_LINKS


def _vet_html(page: Page, before: Page, is_confirmed_whole: bool) -> None:
    """Raises FetchError for a notice that is known by its wording, an empty page, or the old one cut short."""
    notice = _notice_on(page)
    always_read_so = notice is _notice_on(before) and _headlines(page) == _headlines(before)
    if notice and not always_read_so and _replaces(page, before):
        raise _refusal(notice)
    if (is_empty(page) and not is_empty(before)) or (
        is_shell(page) and not is_shell(before) and _replaces(page, before)
    ):
        raise AskAgainError(say("it is empty"))
    new, old = page.document, before.document
    lost_its_end = _is_closed(old) and not _is_closed(new) and len(new.body) < len(old.body)
    if lost_its_end and (not is_confirmed_whole or _is_start_of(new.body, old.body)):
        raise AskAgainError(say("it broke off part-way"))


def _refusal(notice: Notice) -> FetchError:
    return (GoneError if notice is Notice.NOT_FOUND else FetchError)(_REFUSALS[notice])


def _replaces(new: Page, old: Page) -> bool:
    """Says whether the old page's content is gone, which it is not when a banner is added to it."""
    before, after = (set(words(page.text.removeprefix(page.title))) for page in (old, new))
    lost = len(before - after)
    if lost > LOST_TO_NOTICE * len(before):
        return True
    # Inside the site's template, menus and footer stay; there it is the heading that goes with the text.
    return _headlines(new) != _headlines(old) and lost > len(after - before) / 2


def _is_mostly_lost(new: Page, old: Page) -> bool:
    """Says whether most words of a page, or of what its template surrounds, gave way to few, in any language."""
    for pages in ((old, new), map(_without_template, (old, new))):
        before, after = map(_words_of, pages)
        lost, gained = len(before - after), len(after - before)
        is_most = lost >= FEWEST_LOST and lost > LOST_TO_NOTICE * len(before)
        if is_most and gained <= max(NOTICE_WORDS, lost / 2):
            return True
    return False


def _without_template(page: Page) -> Page:
    return Page(replace(page.document, ignore=page.document.ignore + _TEMPLATE))


def _words_of(page: Page) -> set[str]:
    """Returns a page's words without its numbers, since an edit may well change all of a table's."""
    return {word for word in words(page.text) if not word.isdecimal()}


def _is_closed(document: Document) -> bool:
    """Says whether a page has its closing tag. The tag is optional, so only its loss means anything."""
    body = document.body
    return document.format is not Format.HTML or bool(_END.search(body, max(len(body) - 256, 0)) or _END.search(body))


def _is_start_of(new: bytes, old: bytes) -> bool:
    """Says whether the new page is the old page cut short, perhaps with an edit before the cut."""
    return old.startswith(new[:SAME_START]) and not _CLOSING_TAGS.fullmatch(old, len(new))
