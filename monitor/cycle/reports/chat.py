"""Posts reports to Slack, Teams, webhooks and the like, through Apprise."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from monitor.config.fields import secret
from monitor.store.outbox import DeliveryError, Fault, Letter
from monitor.system.errors import SamepageError

LARGEST_CHAT = 3_500  # characters, unless the service takes fewer; Slack advises at most 4,000


if TYPE_CHECKING:
    from apprise import NotifyBase

# What chat services would take for a tag, a link under other words, or a call to everyone.
_BRACKETS = str.maketrans("<>", "‹›")
_ACTIVE = re.compile(r"(?<=\])(?=\()|(?<=&)(?=[lg]t;)|(?<=@)(?=(?:everyone|here|channel|all)\b)", re.IGNORECASE)
# The templates end a line with each link. Any other address is text from a page, and is escaped with the rest.
_LINK_OR_MARKUP = re.compile(r"(?<!\S)(https?://([\w.:-]+)/[!-\[\]-~]*)$|[\\`*_\[\]~]|^(?:[#+-]|\d+\.)(?= )")
_TITLE_MARKUP = 4  # characters that a service puts around the title where it shares the body's limit


def post(letter: Letter, url_env: str) -> None:
    """Posts a report to the chat whose URL is in the variable. The URL is a secret, so errors name the variable."""
    service = _service(url_env)
    from apprise import Apprise, OverflowMode

    if service.overflow_mode == OverflowMode.UPSTREAM:  # the service would refuse a message that is still too long
        service.overflow_mode = OverflowMode.TRUNCATE
    body, body_format = _body(letter, service)
    if not Apprise(service).notify(body, _inert(letter.subject), body_format=body_format):
        problem = f"The chat service in {url_env} did not take the message."
        raise DeliveryError(problem, Fault.RECIPIENT, may_be_content=True)


def fits(letter: Letter, url_env: str) -> bool:
    """Says whether the chat service takes the report as one message."""
    try:
        service = _service(url_env)
    except DeliveryError:  # delivery reports that, and cuts the message once the chat is set up
        return len(letter.text) <= LARGEST_CHAT
    message = _inert(letter.subject) + _body(letter, service)[0]
    size = len(message.encode() if service.maxlen_in_bytes else message)
    return size + _TITLE_MARKUP <= min(service.body_maxlen, LARGEST_CHAT)


def _service(url_env: str) -> NotifyBase:
    try:
        from apprise import Apprise

        service = Apprise.instantiate(secret(url_env))
    except ImportError:
        raise DeliveryError('[[chat]] needs Apprise. Install "samepage[chat]".', Fault.RECIPIENT) from None
    except SamepageError as error:
        raise DeliveryError(str(error), Fault.RECIPIENT) from None
    if not service:
        raise DeliveryError(f"{url_env} does not hold a URL that Apprise knows.", Fault.RECIPIENT)
    return service


def _body(letter: Letter, service: NotifyBase) -> tuple[str, str]:
    """Returns the message and its format.

    For a service that takes only Markdown, such as Teams, Apprise would escape the dots in each address, and no link
    would work. Markdown also joins lines that no blank line parts.
    """
    text = _inert(letter.text)
    if service.resolve_format("text") != "markdown":
        return text, "text"
    lines = filter(None, map(str.strip, text.splitlines()))
    return "\n\n".join(_LINK_OR_MARKUP.sub(_as_markdown, line) for line in lines), "markdown"


def _as_markdown(match: re.Match[str]) -> str:
    """Turns an address into a link that shows its host, and escapes markup."""
    if url := match[1]:
        return f"[{match[2]}]({url.replace('(', '%28').replace(')', '%29')})"
    return f"{match[0][:-1]}\\{match[0][-1]}"


def _inert(text: str) -> str:
    return _ACTIVE.sub("\N{ZERO WIDTH SPACE}", text.translate(_BRACKETS))
