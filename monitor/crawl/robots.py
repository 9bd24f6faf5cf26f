"""What a robots.txt allows us, by RFC 9309."""

from datetime import datetime

from protego import Protego

from monitor.crawl.errors import FetchError
from monitor.crawl.http import PRODUCT, Reply
from monitor.crawl.tuning import LARGEST_ROBOTS, LONGEST_CRAWL_DELAY
from pages.message import say


class Robots:
    """Raises FetchError for a server error, under which nothing may be fetched. A missing file allows all."""

    def __init__(self, reply: Reply | None, read_at: datetime) -> None:
        if reply and (reply.status >= 500 or reply.status == 429):
            raise FetchError(
                say("its robots.txt answers with status {status}, which forbids crawling for now", status=reply.status)
            )
        body = reply.body if reply and 200 <= reply.status < 300 else b""
        if len(body) > LARGEST_ROBOTS:
            body = body[:LARGEST_ROBOTS].rpartition(b"\n")[0]  # half a rule would cover more than the whole
        self._rules = Protego.parse(body.decode("utf-8-sig", "replace"))
        self._is_empty = not body
        self.read_at = read_at
        self.delay = min(max(0, self._rules.crawl_delay(PRODUCT) or 0), LONGEST_CRAWL_DELAY)
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._is_empty or self._rules.can_fetch(url, PRODUCT)
