"""A 200 that is not the page: a notice in its place, half of it, or a shell that a script would fill."""

import re
from dataclasses import replace
from enum import StrEnum

from monitor.crawl.tuning import LONGEST_NOTICE, LONGEST_SHELL, LOST_TO_NOTICE, NOTICE_LINKS, SAME_START, SHELL_WORDS
from pages.markup.skim import Skim
from pages.words import words


class Notice(StrEnum):
    MAINTENANCE = "a maintenance or error notice"
    BOT_CHECK = "a check for robots"
    SIGN_IN = "a sign-in page"
    NOT_FOUND = "a “not found” page"


# For each notice: phrases that give it away anywhere, and words that do so only as a title or heading by themselves.
_WORDING = {
    Notice.MAINTENANCE: (
        r"(?:under|down for|closed for|offline for|undergoing|scheduled|planned|in) maintenance|maintenance mode"
        r"|be (?:right )?back (?:soon|shortly|online|in a)|be right back|(?:temporarily|currently|briefly|service|site)"
        r" (?:is )?(?:unavailable|offline|down)|try again (?:later|in a few)|bad gateway|internal server error"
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
_WAITING = re.compile(r"[^\n]*(?:loading|javascript|読み込み中)[^\n]*", re.I)
_CLOSING_TAGS = re.compile(rb"(?:\s*</\w+>)*\s*")
_END = re.compile(rb"</html\s*>", re.I)


def notice_on(page: Skim) -> Notice | None:
    """What the page reads like. A real page may read so too, so this alone fails none that we know."""
    top = f"{page.title[:200]}\n{page.heading[:200]}".lower()
    is_short = len(page.text) <= LONGEST_NOTICE
    text = page.text.lower() if is_short else top
    for notice in Notice:
        if _TITLES[notice].search(top) or _PHRASES[notice].search(text):
            return notice
    return Notice.SIGN_IN if page.asks_password and is_short else None


def stands_in(new: Skim, old: Skim) -> bool:
    """Whether a page that reads like a notice took the old one's place, and is not that page with a notice added."""
    if notice_on(old) is notice_on(new) and (new.title, new.heading) == (old.title, old.heading):
        return False
    before, after = (set(words(page.text.removeprefix(page.title))) for page in (old, new))
    lost = len(before - after)
    retitled = (new.title, new.heading) != (old.title, old.heading)
    # Inside the site's template, menus and footer stay; there it is the heading that changes with the text.
    return lost > LOST_TO_NOTICE * len(before) or (
        retitled and lost > len(after - before) and len(new.text) < len(old.text)
    )


def is_only_notice(page: Skim, redirected: bool) -> bool:
    """For an address with no earlier version to go by. A start page may well have a box to sign in."""
    if len(page.text) > LONGEST_NOTICE:
        return False
    return redirected or (len(page.links) <= NOTICE_LINKS and notice_on(replace(page, text="")) is not None)


def has_text(page: Skim) -> bool:
    return " ".join(page.text.split()) != page.title


def is_start_of(new: bytes, old: bytes) -> bool:
    """Whether it is the old page cut short, perhaps with an edit before the cut, and not one written anew."""
    return old.startswith(new[:SAME_START]) and not _CLOSING_TAGS.fullmatch(old, min(len(new), len(old)))


def is_closed(body: bytes) -> bool:
    """Whether the HTML has its closing tag. That is optional, so only its loss says anything."""
    return bool(_END.search(body, max(len(body) - 256, 0)) or _END.search(body))


def is_shell(page: Skim) -> bool:
    if not page.has_script or len(page.text) > LONGEST_SHELL:
        return False
    rest = words(_WAITING.sub("", page.text.removeprefix(page.title)))
    return page.has_empty_mount or (len(rest) <= SHELL_WORDS and not any(map(str.isdigit, rest)))
