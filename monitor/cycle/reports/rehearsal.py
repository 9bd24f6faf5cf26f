"""Sends a test report to every recipient, storing nothing."""

from contextlib import ExitStack, closing
from datetime import datetime

from monitor.config import Config
from monitor.cycle.reports import chat
from monitor.cycle.reports.failure import DeliveryError
from monitor.cycle.reports.recipients import recipients
from monitor.cycle.reports.render import render
from monitor.cycle.reports.smtp import MailServer
from monitor.store.outbox import Channel
from monitor.system.errors import SamepageError


def send_test(config: Config) -> list[str]:
    """Writes to every chat and to `to`, or else to the owners. Returns who got it, or raises SamepageError."""
    readers = [each for each in recipients(config) if each.channel is Channel.MAIL]
    chats = [each for each in recipients(config) if each.channel is Channel.CHAT]
    if not readers and not chats:
        raise SamepageError("There is no [email] or [[chat]] in the config, so reports are files beside the database.")
    reached, errors = [], []
    with ExitStack() as stack:
        server = config.email and stack.enter_context(closing(MailServer(config.email)))
        for recipient in ([reader for reader in readers if reader.oversees] or readers) + chats:
            sites = [site for site in config.sites if not recipient.sites or site.name in recipient.sites]
            letter = render(config, "test", sites=sites)
            try:
                if server and recipient.channel is Channel.MAIL:
                    server.send(letter, recipient.address, datetime.now(config.zone))
                else:
                    chat.post(letter, recipient.address)
                reached.append(recipient.address)
            except DeliveryError as failure:
                errors.append(str(failure))
    if errors:
        lines = [*dict.fromkeys(errors), *(f"The test did reach {address}." for address in reached)]
        raise SamepageError("\n".join(lines))
    return reached
