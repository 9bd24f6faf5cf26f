"""Reduces a fetched document to what the crawler stores, and tells a real page from an error notice or a shell.

It runs in worker processes, so it imports little.
"""

import re
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import quote

import zstandard
from xxhash import xxh3_64_intdigest

from monitor.store.packing import pack
from monitor.system.errors import AskAgainError, DoubtfulChangeError, FetchError, GoneError
from pages.document import Document, Format
from pages.markup.skim import Skim
from pages.message import say
from pages.words import words

LOST_TO_NOTICE = 0.6  # share of its words that a page loses when a notice replaces it; edits lose far fewer
FEWEST_LOST = 6  # different words; a shorter page loses most of them in any edit
NOTICE_WORDS = 60  # different words that an error message may have, however short the page that it replaces
NOTICE_LINKS = 3  # a start page with more is a real one, whatever its title
SAME_START = 256  # bytes at the start that show two documents to come from one template
SHELL_WORDS = 3  # a page with scripts and no more words than this has yet to be drawn
LONGEST_SHELL = 400  # characters of menu and footer around an empty mount point


_LEVEL = 1  # the level of compression; the default takes half as long again, to save a twentieth
# This matches the parts in which two addresses of one document may differ.
_VARIANT = re.compile(r"^https?://(?:www\.)?|(?:/(?:index|default))?(?:\.(?:html?|php|aspx?))?/*(?:[?;].*)?$")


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


def notice_on(page: Skim, by_heading_only: bool = False) -> Notice | None:
    """Says which notice a page reads like. A real page may read so too, so this alone fails no known page."""
    top = f"{page.title[:200]}\n{page.heading[:200]}".lower()
    text = page.text.lower() if page.is_sparse and not by_heading_only else top
    for notice in Notice:
        if _TITLES[notice].search(top) or _PHRASES[notice].search(text):
            return notice
    return Notice.SIGN_IN if page.asks_password else None


def is_bare(page: Skim) -> bool:
    """Says whether a page has as little text and as few links as a notice outside the site's template."""
    return page.is_sparse and len(page.links) <= NOTICE_LINKS


def is_empty(page: Skim) -> bool:
    """Says whether a page has no text but its title."""
    return page.is_sparse and " ".join(page.text.split()) == page.title


def is_shell(page: Skim) -> bool:
    """Says whether a page is waiting for a script to fill it."""
    if not (page.has_script and page.is_sparse) or len(page.text) > LONGEST_SHELL:
        return False
    lines = page.text.removeprefix(page.title).lower().splitlines()
    rest = " ".join(line for line in lines if not _WAITING.search(line))
    is_wordless = len(rest.split()) <= SHELL_WORDS and len(words(rest)) <= SHELL_WORDS
    return page.has_empty_mount or (is_wordless and not any(map(str.isdigit, rest)))


def vet_first(document: Document, is_start: bool, was_diverted: bool) -> None:
    """Raises FetchError if a new address plainly shows a notice. A real page may well be about maintenance."""
    page = Skim(document)
    if not (page.is_sparse and (notice := notice_on(page))):
        return
    is_plain_notice = is_bare(page) and notice_on(page, by_heading_only=True)
    is_never_a_page = is_start or notice in (Notice.BOT_CHECK, Notice.NOT_FOUND)
    if (was_diverted and notice is Notice.SIGN_IN) or (is_plain_notice and (was_diverted or is_never_a_page)):
        raise _refusal(notice)


def vet_change(new: Document, old: Document, is_confirmed_whole: bool, has_lasted: bool) -> None:
    """Raises FetchError if a known page's new text seems to come from a fault, and not from an edit.

    `is_confirmed_whole` means that the server has sent the page a second time and stated its length. `has_lasted`
    means that the page has been doubted for a day, after which a loss of text is believed.
    """
    is_mostly_lost = new.format is not Format.PDF and _is_mostly_lost(new, old)
    known = {url for _, url in _REFUSED_PART.findall(old.body)}
    for status, url in _REFUSED_PART.findall(new.body):
        if url not in known and (is_mostly_lost or not has_lasted):
            error = DoubtfulChangeError if not is_mostly_lost else GoneError if status == b"404" else FetchError
            answer = say("the server answers {status}", status=int(status))
            raise error(say("it needs {url}, and {reason}", url=url.decode(errors="replace")[:200], reason=answer))
    if new.format is Format.HTML:
        _vet_html(new, old, is_confirmed_whole)
    if is_mostly_lost and not has_lasted:
        raise DoubtfulChangeError(say("it has lost most of its text, which is believed only after a day"))


def note_refused_part(status: int, url: str) -> str:
    """Makes the comment by which a drawn page remembers a script or data that the server refused it.

    Many pages always ask for something that only a signed-in visitor gets, so only a new refusal is a fault.
    """
    return f"<!-- samepage: {status} for {quote(url.partition('?')[0], safe=':/%')} -->"


def _vet_html(new: Document, old: Document, is_confirmed_whole: bool) -> None:
    """Raises FetchError for a notice that is known by its wording, an empty page, or the old one cut short."""
    page, before = Skim(new), Skim(old)
    notice = notice_on(page)
    always_read_so = notice is notice_on(before) and (page.title, page.heading) == (before.title, before.heading)
    if notice and not always_read_so and _replaces(page, before):
        raise _refusal(notice)
    if (is_empty(page) and not is_empty(before)) or (
        is_shell(page) and not is_shell(before) and _replaces(page, before)
    ):
        raise AskAgainError(say("it is empty"))
    lost_its_end = _is_closed(old) and not _is_closed(new) and len(new.body) < len(old.body)
    if lost_its_end and (not is_confirmed_whole or _is_start_of(new.body, old.body)):
        raise AskAgainError(say("it broke off part-way"))


def _refusal(notice: Notice) -> FetchError:
    return (GoneError if notice is Notice.NOT_FOUND else FetchError)(_REFUSALS[notice])


def _replaces(new: Skim, old: Skim) -> bool:
    """Says whether the old page's content is gone, which it is not when a banner is added to it."""
    before, after = (set(words(page.text.removeprefix(page.title))) for page in (old, new))
    lost = len(before - after)
    if lost > LOST_TO_NOTICE * len(before):
        return True
    # Inside the site's template, menus and footer stay; there it is the heading that goes with the text.
    return (new.title, new.heading) != (old.title, old.heading) and lost > len(after - before) / 2


def _is_mostly_lost(new: Document, old: Document) -> bool:
    """Says whether most words of a page, or of what its template surrounds, gave way to few, in any language."""
    for left_out in ((), _TEMPLATE):
        before, after = (_words_of(replace(page, ignore=page.ignore + left_out)) for page in (old, new))
        lost, gained = len(before - after), len(after - before)
        is_most = lost >= FEWEST_LOST and lost > LOST_TO_NOTICE * len(before)
        if is_most and gained <= max(NOTICE_WORDS, lost / 2):
            return True
    return False


def _words_of(document: Document) -> set[str]:
    """Returns a document's words without its numbers, since an edit may well change all of a table's."""
    return {word for word in words(Skim(document).text) if not word.isdecimal()}


def _is_closed(document: Document) -> bool:
    """Says whether a page has its closing tag. The tag is optional, so only its loss means anything."""
    body = document.body
    return document.format is not Format.HTML or bool(_END.search(body, max(len(body) - 256, 0)) or _END.search(body))


def _is_start_of(new: bytes, old: bytes) -> bool:
    """Says whether the new page is the old page cut short, perhaps with an edit before the cut."""
    return old.startswith(new[:SAME_START]) and not _CLOSING_TAGS.fullmatch(old, len(new))


class PageDigest(NamedTuple):
    """What the crawler keeps of one fetched document."""

    content_type: str
    body: bytes  # compressed
    title: str
    links: bytes  # packed
    text_hash: int
    markup_hash: int | None
    twin_key: int  # equal for all addresses at which a server has one document
    canonical: str | None
    forwards_to: str | None
    may_be_notice: bool  # it has little text and few links, and reads like an error or sign-in page
    is_shell: bool  # it is empty until a script fills it


def digest_of(document: Document, is_known: bool) -> PageDigest:
    """Digests a document, or raises PageError. A page that is stored already also gets a hash of its markup."""
    page, is_html = Skim(document), document.format is Format.HTML
    text_hash, name = hash_of(page.letters), document_name(page.canonical or document.url)
    return PageDigest(
        content_type=document.content_type,
        body=zstandard.compress(document.body, _LEVEL),
        title=page.title,
        links=pack(page.links),
        text_hash=text_hash,
        markup_hash=hash_of(page.markup) if is_known else None,
        twin_key=hash_of(f"{name} {document.url if is_empty(page) else text_hash}"),
        canonical=page.canonical,
        forwards_to=page.forwards_to if page.forwards_to != document.url else None,
        may_be_notice=is_html and is_bare(page) and bool(notice_on(page)),
        is_shell=is_html and is_shell(page),
    )


def document_name(url: str) -> str:
    """Gives what all addresses of one document have in common."""
    return _VARIANT.sub("", url.lower())


def hash_of(content: str | bytes) -> int:
    """Hashes text or bytes to 63 bits, to fit SQLite's integers."""
    return xxh3_64_intdigest(content.encode(errors="replace") if isinstance(content, str) else content) >> 1
