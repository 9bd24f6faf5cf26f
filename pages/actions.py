"""Links that do something when they are followed, such as adding to a cart or signing out."""

import re
from functools import lru_cache
from urllib.parse import unquote

_SIGN_OUT = r"(?:log|sign)[-_ ]?(?:out|off)"
_ACTION = (
    rf"(?:{_SIGN_OUT}|(?:add|remove|move)[-_ ]?(?:to|from|2)?[-_ ]?(?:my )?"
    r"(?:cart|basket|bag|trolley|wish[-_ ]?list|favou?rites?|compare|item)|buy[-_ ]?now|(?:empty|clear)[-_ ]?cart"
    r"|checkout|wish[-_ ]?list|delete|destroy|remove|trash|unsubscribe)"
)
# A whole part of the path. A static file does nothing, so `sql-delete.html` and `remove.html` are pages.
_IN_PATH = re.compile(
    rf"/(?:{_ACTION}(?:\.(?:php|aspx?|jsp|cgi|do|action))?|(?:\w+[-_])?{_SIGN_OUT}(?:\.\w+)?"
    r"|(?:cart|basket|bag|compare|product_compare)/(?:add|update|change|clear)(?:\.\w+)?)(?:[/;]|$)",
    re.I,
)
# A parameter named as an action, an action as a command's value, or a token that only guards actions.
_IN_QUERY = re.compile(
    rf"(?:^|[&;])(?:(?:{_ACTION}|_wpnonce|sesskey|form_key|csrf\w*)(?:[=&;]|$)"
    rf"|(?:\w*action|act|do|cmd|op|task|mode|route|controller|_method)=(?:[\w/.]*[/._])?(?:{_ACTION}|add|buy)(?:\b|_))",
    re.I,
)
_LABEL = re.compile(
    rf"\W*(?:{_ACTION}|check out|(?:カート|かご|カゴ|お気に入り)[にへ](?:入れる|追加)(?:する)?"
    r"|ログアウト|サインアウト|削除(?:する)?)\W*",
    re.I,
)


@lru_cache(maxsize=1 << 12)  # menus repeat their links on every page
def acts(url: str, label: str = "", nofollow: bool = False) -> bool:
    """`label` is the link's text. Unless the address leads to a static file, that can give it away too."""
    address, _, query = unquote(url).partition("?")
    if _IN_PATH.search(address) or (query and (nofollow or _IN_QUERY.search(query))):
        return True
    return bool(_LABEL.fullmatch(label)) and (bool(query) or not address.endswith((".html", ".htm", ".pdf")))
