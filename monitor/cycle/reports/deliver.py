"""Delivers what the outbox holds. Success is recorded last, so a kill may repeat a report but never loses one."""

import logging
import os
from collections import defaultdict, deque
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import Timeout

from monitor.app import Monitor
from monitor.config import Config
from monitor.cycle.reports import chat
from monitor.cycle.reports.recipients import recipient_at, recipient_key, recipients
from monitor.cycle.reports.render import render
from monitor.cycle.reports.smtp import MailServer
from monitor.store import outbox
from monitor.store.database import Store
from monitor.store.outbox import Channel, DeliveryError, Envelope, Fault, Letter
from monitor.system.errors import SamepageError

_STAMP = "%Y-%m-%d-%H%M%SZ"

FIRST_RETRY = timedelta(seconds=30)  # most failures are a restart of the mail server
LONGEST_RETRY = timedelta(minutes=30)  # RFC 5321, 4.5.4.1
GIVE_UP_AFTER = timedelta(days=5)  # on a recipient who cannot be reached; RFC 5321, 4.5.4.1
TRIES_BEFORE_OVERTAKING = 3  # a report that is refused this often has met more than a passing fault
MOST_OVERTAKEN = 5  # if more reports in a row are refused, their content is not the cause


log = logging.getLogger(__name__)


def write_file(store: Store, envelope: Envelope, letter: Letter) -> Path:
    """Saves a report whole or not at all, and under the same name on a retry. Raises DeliveryError."""
    path = store.beside("reports") / f"{envelope.queued_at.astimezone(UTC):{_STAMP}}-{envelope.id}.html"
    partial = path.with_suffix(".partial")
    try:
        path.parent.mkdir(0o700, exist_ok=True)  # like the database, it may quote pages from behind a sign-in
        with partial.open("w", encoding="utf-8") as file:
            file.write(letter.html)
            file.flush()
            os.fsync(file.fileno())
        return partial.replace(path)
    except OSError as error:
        raise DeliveryError(f"The report {path} cannot be written: {error.strerror}.", Fault.SERVER) from None


def prune_files(store: Store, before: datetime) -> None:
    """Deletes the report files that were queued before that time."""
    oldest = f"{before.astimezone(UTC):{_STAMP}}"
    for path in store.beside("reports").glob("????-??-??-??????Z-*.html"):
        if path.name < oldest:
            path.unlink(missing_ok=True)


@dataclass(frozen=True, slots=True)
class Delivery:
    """The result of one round of deliveries."""

    sent: int = 0
    waiting: int = 0
    error: str | None = None  # why something waits, or was refused just now


def deliver(monitor: Monitor, at_once: bool = False) -> Delivery:
    """Tries to deliver the reports that are due or, with `at_once`, all that wait."""
    sent, errors = 0, []
    lock = monitor.store.lock("deliver")
    while _due(monitor, at_once) and not monitor.stopping.is_set():
        with suppress(Timeout), lock.acquire(timeout=1), closing(_Courier(monitor)) as courier:
            for envelopes in _due(monitor, at_once):  # another deliverer may have sent some meanwhile
                courier.carry(envelopes)
            sent, errors = courier.sent, courier.errors
            break
    with monitor.store.read() as db:
        waiting = outbox.waiting(db)
    return Delivery(sent, len(waiting), " ".join(dict.fromkeys(errors)) or outbox.first_error(waiting))


def _due(monitor: Monitor, at_once: bool) -> list[list[Envelope]]:
    """Lists each recipient's due reports, oldest first. A new report makes the older ones due, to keep the order."""
    queues = defaultdict(list)
    with monitor.store.read() as db:
        for envelope in outbox.waiting(db):
            queues[recipient_key(envelope.channel, envelope.address)].append(envelope)
    now = monitor.now()
    return [queue for queue in queues.values() if at_once or any(envelope.next_attempt <= now for envelope in queue)]


class _Courier:
    """Makes one round of deliveries, and records how each went."""

    def __init__(self, monitor: Monitor) -> None:
        self.sent = 0
        self.errors: list[str] = []
        self._monitor = monitor
        self._config = monitor.config
        self._server = MailServer(self._config.email) if self._config.email else None

    def carry(self, envelopes: list[Envelope]) -> None:
        """Delivers one recipient's reports in order, up to the first that has to wait.

        A filter may refuse one report for its content, in words that could also be meant for the sender. Such a report
        must not hold up the others for ever, so after a few rounds they are tried too. If one of them arrives, the
        fault lay with the refused report, and that is given up.
        """
        untried = deque(envelopes)
        stuck: list[tuple[Envelope, DeliveryError]] = []
        while untried and len(stuck) <= MOST_OVERTAKEN and not self._monitor.stopping.is_set():
            envelope = untried.popleft()
            try:
                has_arrived = self._settle(envelope)
                while has_arrived and stuck:
                    with suppress(DeliveryError):  # it cannot be saved, so it stays in the outbox
                        self._give_up(*stuck.pop())
            except DeliveryError as error:
                stuck.append((envelope, error))
                if not error.may_be_content or stuck[0][0].attempts < TRIES_BEFORE_OVERTAKING:
                    break
        if stuck:
            self._put_off([*(envelope for envelope, _ in stuck), *untried], stuck[0][1])

    def close(self) -> None:
        if self._server:
            self._server.close()

    def _settle(self, envelope: Envelope) -> bool:
        """Returns True if the report was sent and False if it was given up. Raises DeliveryError if it must wait."""
        try:
            self._send(envelope, self._letter(envelope))
        except DeliveryError as error:
            overdue = error.fault is Fault.RECIPIENT and self._monitor.now() - envelope.queued_at >= GIVE_UP_AFTER
            if not overdue and error.fault is not Fault.PERMANENT:
                raise
            self._give_up(envelope, error)
            return False
        with self._monitor.store.write() as db:
            outbox.mark_sent(db, envelope, self._monitor.now())
        self.sent += 1
        return True

    def _letter(self, envelope: Envelope) -> Letter:
        with self._monitor.store.read() as db:
            return outbox.load_letter(db, envelope)

    def _send(self, envelope: Envelope, letter: Letter) -> None:
        if envelope.channel is Channel.FILE:
            log.info("Wrote the report %s", write_file(self._monitor.store, envelope, letter))
        elif not recipient_at(self._config, envelope.channel, envelope.address):
            raise DeliveryError(f"{envelope.address} is no longer in the config.", Fault.PERMANENT)
        elif envelope.channel is Channel.MAIL and self._server:
            self._server.send(letter, envelope.address, envelope.queued_at.astimezone(self._config.zone))
        else:
            chat.post(letter, envelope.address)

    def _give_up(self, envelope: Envelope, failure: DeliveryError) -> None:
        path = write_file(self._monitor.store, envelope, self._letter(envelope))
        error = f"{str(failure).rstrip('.')}. The report is saved as {path}"
        with self._monitor.store.write() as db:
            outbox.mark_refused(db, envelope, error, self._monitor.now())
        self.errors.append(error)

    def _put_off(self, envelopes: list[Envelope], failure: DeliveryError) -> None:
        doublings = min(envelopes[0].attempts, 16)  # many more would overflow a timedelta
        until = self._monitor.now() + min(FIRST_RETRY * 2**doublings, LONGEST_RETRY)
        with self._monitor.store.write() as db:
            outbox.put_off(db, envelopes, str(failure), until)
        self.errors.append(str(failure))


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
