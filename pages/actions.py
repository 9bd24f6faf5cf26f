"""Recognises links that do something when they are followed, such as adding to a cart or signing out."""

import re
from urllib.parse import unquote

from pages.caches import WORDS, text_cache

_SIGN_OUT = r"(?:log|sign)[-_ ]?(?:out|off)"
_SIGN_OUT_ABROAD = (
    r"abmelden|ausloggen|afmelden|uitloggen|(?:se[-_ ])?d[ée]conne(?:xion|cter)|cerrar[-_ ]?sesi[oó]n|desconectar"
    r"|disconnetti|(?:terminar|encerrar)[-_ ]sess[aã]o|logg?a?[-_ ]?u[td]|wyloguj|выйти"
    r"|ログアウト|サインアウト|退出登录|登出|로그아웃"
)
_ACTION = (
    rf"(?:{_SIGN_OUT}|{_SIGN_OUT_ABROAD}|(?:add|remove|move)[-_ ]?(?:to|from|2)?[-_ ]?(?:my )?"
    r"(?:cart|basket|bag|trolley|wish[-_ ]?list|favou?rites?|compare|item)|buy[-_ ]?now|(?:empty|clear)[-_ ]?cart"
    r"|delete|destroy|remove|unsubscribe)"
)
# A library or a town has pages by these names, so they count only at the top of a host or language, or in a shop.
_NOUN = r"(?:check[- ]?out|wish[-_ ]?list|trash)"
_ABOVE_NOUN = r"^(?:\w+://[^/]*)?(?:/[a-z]{2}(?:[-_][a-z]{2})?|/index\.php)?|(?:shop|store|cart|basket|order|account)s?"
_SCRIPT = r"(?:\.(?:php|aspx?|jsp|cgi|do|action))?"
# An action must be a whole part of the path. Static files do nothing, so `sql-delete.html` and `remove.html` are pages.
_IN_PATH = re.compile(
    rf"(?:/{_ACTION}{_SCRIPT}|(?:{_ABOVE_NOUN})/{_NOUN}{_SCRIPT}|/(?:\w+[-_])?{_SIGN_OUT}(?:\.\w+)?"
    rf"|/(?:cart|basket|bag|(?:product_)?compare|{_NOUN})/(?:add|update|change|clear)(?:\.\w+)?)(?:[/;]|$)",
    re.I,
)
# This matches a parameter named as an action, an action as a command's value, or a token that only guards actions.
_IN_QUERY = re.compile(
    rf"(?:^|[&;])(?:(?:{_ACTION}|{_NOUN}|_wpnonce|sesskey|form_key|csrf\w*)(?:[=&;]|$)"
    rf"|(?:\w*action|act|do|cmd|op|task|mode|route|controller|_method)=(?:[\w/.]*[/._])?"
    rf"(?:{_ACTION}|{_NOUN}|add|buy)(?:\b|_))",
    re.I,
)
_LABEL = re.compile(
    rf"\W*(?:{_ACTION}|in den warenkorb|ajouter au panier|(?:añadir|agregar) al carrito|löschen|supprimer|eliminar"
    r"|(?:カート|かご|カゴ|お気に入り)[にへ](?:入れる|追加)(?:する)?|削除(?:する)?)\W*",
    re.I,
)


@text_cache(WORDS)  # menus repeat their links on every page
def acts(url: str, label: str = "", nofollow: bool = False) -> bool:
    """Says whether following a link does something. Its text, the `label`, counts unless it leads to a static file."""
    address, _, query = unquote(url).partition("?")
    if not query and address.endswith((".html", ".htm", ".pdf")):
        return bool(_IN_PATH.search(address, max(address.rfind("/"), 0)))
    if query and (nofollow or _IN_QUERY.search(query) or re.fullmatch(_NOUN, label.strip(), re.I)):
        return True
    return bool(_IN_PATH.search(address) or _LABEL.fullmatch(label))
