"""Sends a test report to every recipient, storing nothing."""

from contextlib import closing
from datetime import datetime

from monitor.config import Config
from monitor.errors import SamepageError
from monitor.reports import chat
from monitor.reports.failure import Failure, Fault
from monitor.reports.queue import new_message_id
from monitor.reports.recipients import Recipient, recipients
from monitor.reports.render import render
from monitor.reports.smtp import MailServer
from monitor.store.outbox import Channel


def send_test(config: Config) -> list[str]:
    """To `to`, or to the owners if there is none, and to every chat. Returns who got it, or raises SamepageError."""
    readers = [r for r in recipients(config) if r.channel is Channel.MAIL]
    chats = [r for r in recipients(config) if r.channel is Channel.CHAT]
    if not readers and not chats:
        raise SamepageError("There is no [email] or [[chat]] in the config, so reports are files beside the database.")
    reached: list[str] = []
    errors: list[str] = []
    down: set[Channel] = set()
    for recipient in ([reader for reader in readers if reader.oversees] or readers) + chats:
        try:
            if recipient.channel not in down:
                _send(config, recipient)
                reached.append(recipient.address)
        except Failure as failure:
            errors.append(str(failure))
            if failure.fault is Fault.SERVER:
                down.add(recipient.channel)
    if errors:
        raise SamepageError("\n".join(errors + [f"The test did reach {address}." for address in reached]))
    return reached


def _send(config: Config, recipient: Recipient) -> None:
    letter = render(config, "test", sites=[site for site in config.sites if recipient.hears_of(site.name)])
    if recipient.channel is Channel.MAIL and config.email:
        with closing(MailServer(config.email)) as server:
            server.send(letter, recipient.address, new_message_id(config), datetime.now(config.zone))
    else:
        chat.post(letter, recipient.address)
