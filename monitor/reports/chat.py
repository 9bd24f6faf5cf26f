"""Posts to Slack, Teams, webhooks and the like, through Apprise."""

import re

from monitor.config.fields import secret
from monitor.errors import SamepageError
from monitor.reports.failure import Failure, Fault
from monitor.store.outbox import Letter

# What chat services would take for a tag, a link under other words, or a call to everyone.
_BRACKETS = str.maketrans("<>", "‹›")
_ACTIVE = re.compile(r"(?<=\])(?=\()|(?<=&)(?=[lg]t;)|(?<=@)(?=(?:everyone|here|channel|all)\b)", re.IGNORECASE)


def post(letter: Letter, url_env: str) -> None:
    """Raises Failure. The URL is a secret, so errors name its variable."""
    try:
        from apprise import Apprise, NotifyFormat

        url = secret(url_env)
    except ImportError:
        raise Failure('[[chat]] needs Apprise. Install "samepage[chat]".', Fault.RECIPIENT) from None
    except SamepageError as error:
        raise Failure(str(error), Fault.RECIPIENT) from None
    service = Apprise()
    if not service.add(url):
        raise Failure(f"{url_env} does not hold a URL that Apprise knows.", Fault.RECIPIENT)
    if not service.notify(_inert(letter.text), _inert(letter.subject), body_format=NotifyFormat.TEXT):
        raise Failure(f"The chat service in {url_env} did not take the message.", Fault.RECIPIENT)


def _inert(text: str) -> str:
    return _ACTIVE.sub("\N{ZERO WIDTH SPACE}", text.translate(_BRACKETS))
