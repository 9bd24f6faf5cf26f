"""Who hears about which sites."""

from email.utils import parseaddr
from typing import NamedTuple

from monitor.config import Config
from monitor.store.outbox import Channel


class Recipient(NamedTuple):
    channel: Channel
    address: str
    sites: frozenset[str | None] | None = None  # None for all; a None among them for pages outside all sites

    @property
    def key(self) -> str:
        return key_of(self.channel, self.address)

    @property
    def oversees(self) -> bool:
        """Whether summaries, proposals and others' dismissals are for this recipient."""
        return self.sites is None and self.channel is not Channel.CHAT

    def hears_of(self, site: str | None) -> bool:
        return self.sites is None or site in self.sites

    def pages_among(self, sites: dict[str, str | None]) -> frozenset[str]:
        """Those that concern this recipient, given the site of each page."""
        return frozenset(url for url, site in sites.items() if self.hears_of(site))


def key_of(channel: Channel, address: str) -> str:
    """The same for every spelling of one mailbox."""
    return f"{channel}:{parseaddr(address)[1].lower() if channel is Channel.MAIL else address}"


def recipients(config: Config) -> list[Recipient]:
    """Each once, however often the config names them."""
    merged: dict[str, Recipient] = {}
    chats = [Recipient(Channel.CHAT, chat.url_env, frozenset(chat.sites) or None) for chat in config.chats]
    for recipient in _readers(config) + chats:
        first = merged.get(recipient.key, recipient)
        sites = None if first.sites is None or recipient.sites is None else first.sites | recipient.sites
        merged[recipient.key] = first._replace(sites=sites)
    return list(merged.values())


def recipient_at(config: Config, channel: Channel, address: str) -> Recipient | None:
    """None once the address has left the config."""
    key = key_of(channel, address)
    return next((recipient for recipient in recipients(config) if recipient.key == key), None)


def _readers(config: Config) -> list[Recipient]:
    if not config.email:
        return [Recipient(Channel.FILE, "")]
    # Without `to`, a page outside all sites would be nobody's.
    strays: set[str | None] = set() if config.email.to else {None}
    return [Recipient(Channel.MAIL, address) for address in config.email.to] + [
        Recipient(Channel.MAIL, owner, frozenset({site.name} | strays))
        for site in config.sites
        for owner in site.owners
    ]
