"""Delivers what the outbox holds. Success is recorded last, so a kill may repeat a report but never loses one."""

import logging
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass

from filelock import Timeout

from monitor.app import Monitor
from monitor.reports.failure import Failure, Fault
from monitor.reports.files import write_file
from monitor.reports.recipients import key_of, recipient_at
from monitor.reports.tuning import FIRST_RETRY, GIVE_UP_AFTER, LONGEST_RETRY
from monitor.store import outbox
from monitor.store.outbox import Channel, Envelope, Letter

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Delivery:
    sent: int = 0
    waiting: int = 0
    error: str | None = None  # why something waits, or was refused just now


def deliver(monitor: Monitor, at_once: bool = False) -> Delivery:
    """Tries what is due or, `at_once`, all that waits."""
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
    """By recipient, oldest first. A new report takes the older ones with it, so that none overtakes another."""
    queues = defaultdict(list)
    with monitor.store.read() as db:
        for envelope in outbox.waiting(db):
            queues[key_of(envelope.channel, envelope.address)].append(envelope)
    now = monitor.now()
    return [queue for queue in queues.values() if at_once or any(envelope.next_attempt <= now for envelope in queue)]


class _Courier:
    """Makes one round of deliveries, and records how each went."""

    def __init__(self, monitor: Monitor) -> None:
        from monitor.reports.smtp import MailServer

        self.sent = 0
        self.errors: list[str] = []
        self._monitor = monitor
        self._config = monitor.config
        self._server = MailServer(self._config.email) if self._config.email else None

    def carry(self, envelopes: list[Envelope]) -> None:
        """One recipient's, in order, up to the first that has to wait."""
        for position, envelope in enumerate(envelopes):
            if self._monitor.stopping.is_set():
                return
            try:
                self._settle(envelope)
            except Failure as failure:
                self._put_off(envelopes[position:], failure)
                return

    def close(self) -> None:
        if self._server:
            self._server.close()

    def _settle(self, envelope: Envelope) -> None:
        """Gets it sent or refused for good, or else raises Failure."""
        with self._monitor.store.read() as db:
            letter = outbox.load_letter(db, envelope)
        try:
            self._send(envelope, letter)
        except Failure as failure:
            overdue = failure.fault is Fault.RECIPIENT and self._monitor.now() - envelope.queued_at >= GIVE_UP_AFTER
            if not overdue and failure.fault is not Fault.PERMANENT:
                raise
            self._give_up(envelope, letter, failure)
        else:
            with self._monitor.store.write() as db:
                outbox.mark_sent(db, envelope, self._monitor.now())
            self.sent += 1

    def _send(self, envelope: Envelope, letter: Letter) -> None:
        if envelope.channel is Channel.FILE:
            log.info("Wrote the report %s", write_file(self._monitor.store, envelope, letter))
        elif not recipient_at(self._config, envelope.channel, envelope.address):
            raise Failure(f"{envelope.address} is no longer in the config.", Fault.PERMANENT)
        elif envelope.channel is Channel.MAIL and self._server:
            self._server.send(letter, envelope.address, envelope.queued_at.astimezone(self._config.zone))
        else:
            from monitor.reports.chat import post

            post(letter, envelope.address)

    def _give_up(self, envelope: Envelope, letter: Letter, failure: Failure) -> None:
        path = write_file(self._monitor.store, envelope, letter)
        error = f"{str(failure).rstrip('.')}. The report is saved as {path}"
        with self._monitor.store.write() as db:
            outbox.mark_refused(db, envelope, error, self._monitor.now())
        self.errors.append(error)

    def _put_off(self, envelopes: list[Envelope], failure: Failure) -> None:
        doublings = min(envelopes[0].attempts, 16)  # many more would overflow a timedelta
        until = self._monitor.now() + min(FIRST_RETRY * 2**doublings, LONGEST_RETRY)
        with self._monitor.store.write() as db:
            outbox.put_off(db, envelopes, str(failure), until)
        self.errors.append(str(failure))
