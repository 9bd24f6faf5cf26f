"""Works out from the config who gets reports, about which pages, and which pages an owner's snooze covers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from email.utils import parseaddr
from itertools import chain

from monitor.config import Config
from monitor.store.findings import FindingEvent, Happening
from monitor.store.outbox import Channel
from monitor.system.errors import SamepageError
from pages.message import say


@dataclass(frozen=True, slots=True)
class Recipient:
    """A mailbox, a chat or the folder of report files. This one hears of every page, unless it names `sites`."""

    channel: Channel
    address: str
    sites: frozenset[str] | None = None  # the names of the sites of which it hears, in whole or in part

    @property
    def key(self) -> str:
        return recipient_key(self.channel, self.address)

    @property
    def oversees(self) -> bool:
        """Whether summaries, proposals and others' dismissals are for this recipient."""
        return self.sites is None and self.channel is not Channel.CHAT

    def hears_of(self, site: str | None, url: str) -> bool:
        """Says whether a page concerns this recipient. `site` names its site, or is None outside all sites."""
        return self.sites is None or site in self.sites

    def pages_among(self, sites: Mapping[str, str | None]) -> frozenset[str]:
        """Picks the pages that concern this recipient, given the site of each."""
        return frozenset(url for url, site in sites.items() if self.hears_of(site, url))


@dataclass(frozen=True, slots=True, kw_only=True)
class Owner(Recipient):
    """A mailbox that hears only of the pages that the config gives it."""

    spellings: frozenset[str]  # every way in which the config writes the address
    config: Config = field(compare=False, repr=False)

    def hears_of(self, site: str | None, url: str) -> bool:
        return not self.spellings.isdisjoint(self.config.owners_of(site, url))


def recipient_key(channel: Channel, address: str) -> str:
    """Returns a key that is the same for every spelling of one mailbox."""
    return f"{channel}:{parseaddr(address)[1].lower() if channel is Channel.MAIL else address}"


def recipients(config: Config) -> list[Recipient]:
    """Lists each recipient once, however often the config names them."""
    readers = [Recipient(Channel.FILE, "")]
    if config.email:
        readers = [*(Recipient(Channel.MAIL, address) for address in config.email.to), *owners(config)]
    found: dict[str, Recipient] = {}
    for recipient in readers + _chats(config):
        found.setdefault(recipient.key, recipient)
    return list(found.values())


def recipient_at(config: Config, channel: Channel, address: str) -> Recipient | None:
    """Finds the recipient with this address. Returns None once it has left the config."""
    key = recipient_key(channel, address)
    return next((recipient for recipient in recipients(config) if recipient.key == key), None)


def require_owner(config: Config, address: str) -> Recipient:
    """Finds the owner with this address, in any spelling. They may also get all reports, which does not count here."""
    key = recipient_key(Channel.MAIL, address)
    if owner := next((owner for owner in owners(config) if owner.key == key), None):
        return owner
    raise SamepageError(say("No site or section in the config has the owner {address}.", address=address))


def owners(config: Config) -> list[Recipient]:
    """Lists the owners of all sites and sections, each once."""
    mentions = defaultdict(list)
    for site in config.sites:
        for address in chain(site.owners, *(section.owners for section in site.sections)):
            mentions[recipient_key(Channel.MAIL, address)].append((address, site.name))
    found: list[Recipient] = []
    for pairs in mentions.values():
        spellings, sites = zip(*pairs, strict=True)
        found.append(Owner(Channel.MAIL, spellings[0], frozenset(sites), spellings=frozenset(spellings), config=config))
    return found


def snoozing_owner(config: Config, history: Sequence[FindingEvent]) -> Recipient | None:
    """Finds who last snoozed a finding, if that is someone who hears only of their own pages."""
    who = next((event.who for event in reversed(history) if event.what is Happening.SNOOZED), None)
    recipient = recipient_at(config, Channel.MAIL, who) if who else None
    return recipient if recipient and recipient.sites is not None else None


def outside_snooze(config: Config, history: Sequence[FindingEvent], sites: Mapping[str, str | None]) -> frozenset[str]:
    """Picks the pages that a finding's last snooze does not cover, given the site of each."""
    owner = snoozing_owner(config, history)
    return frozenset(sites) - owner.pages_among(sites) if owner else frozenset()


def _chats(config: Config) -> list[Recipient]:
    lists = defaultdict(list)
    for chat in config.chats:
        lists[chat.url_env].append(frozenset(chat.sites))
    return [
        Recipient(Channel.CHAT, url_env, frozenset().union(*sites) if all(sites) else None)
        for url_env, sites in lists.items()
    ]
