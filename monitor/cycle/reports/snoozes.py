"""Works out which pages a snooze covers. An owner's covers only their own, and the other owners are still told."""

from collections.abc import Mapping, Sequence

from monitor.config import Config
from monitor.cycle.reports.recipients import Recipient, recipient_at
from monitor.store.findings import Event, Happening
from monitor.store.outbox import Channel


def snoozing_owner(config: Config, history: Sequence[Event]) -> Recipient | None:
    """Finds who last snoozed a finding, if that is someone who hears only of their own pages."""
    who = next((event.who for event in reversed(history) if event.what is Happening.SNOOZED), None)
    recipient = recipient_at(config, Channel.MAIL, who) if who else None
    return recipient if recipient and recipient.sites is not None else None


def outside_snooze(config: Config, history: Sequence[Event], sites: Mapping[str, str | None]) -> frozenset[str]:
    """Picks the pages that a finding's last snooze does not cover, given the site of each."""
    owner = snoozing_owner(config, history)
    return frozenset(sites) - owner.pages_among(sites) if owner else frozenset()
