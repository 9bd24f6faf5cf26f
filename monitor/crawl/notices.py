"""What a page reads like when it is not content: a notice, nothing, or a shell that a script would fill."""

import re

from monitor.crawl.reading import Notice
from monitor.crawl.tuning import LONGEST_SHELL, NOTICE_LINKS, SHELL_WORDS
from pages.markup.skim import Skim
from pages.words import words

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


def notice_on(page: Skim) -> Notice | None:
    """What the page reads like. A real page may read so too, so this alone fails none that we know."""
    top = f"{page.title[:200]}\n{page.heading[:200]}".lower()
    text = page.text.lower() if page.is_sparse else top
    for notice in Notice:
        if _TITLES[notice].search(top) or _PHRASES[notice].search(text):
            return notice
    return Notice.SIGN_IN if page.asks_password else None


def is_bare(page: Skim) -> bool:
    return page.is_sparse and len(page.links) <= NOTICE_LINKS


def is_empty(page: Skim) -> bool:
    return len(page.text) <= 2 * len(page.title) + 80 and " ".join(page.text.split()) == page.title


def is_shell(page: Skim) -> bool:
    if not page.has_script or len(page.text) > LONGEST_SHELL:
        return False
    lines = page.text.removeprefix(page.title).lower().splitlines()
    rest = " ".join(line for line in lines if not _WAITING.search(line))
    is_wordless = len(rest.split()) <= SHELL_WORDS and len(words(rest)) <= SHELL_WORDS
    return page.has_empty_mount or (is_wordless and not any(map(str.isdigit, rest)))
