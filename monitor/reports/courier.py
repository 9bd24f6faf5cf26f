"""Takes reports from the outbox to their channel, and records how that went."""

import logging
from datetime import timedelta

from monitor.app import Monitor
from monitor.reports import chat
from monitor.reports.failure import Failure, Fault
from monitor.reports.files import prune_files, write_file
from monitor.reports.recipients import key_of, recipients
from monitor.reports.smtp import MailServer
from monitor.reports.tuning import FIRST_RETRY, GIVE_UP_AFTER, LONGEST_RETRY
from monitor.store import outbox
from monitor.store.outbox import Channel, Envelope, Letter

log = logging.getLogger(__name__)


class Courier:
    """For one round of deliveries."""

    def __init__(self, monitor: Monitor) -> None:
        self.sent = 0
        self.errors: list[str] = []
        self._monitor = monitor
        self._config = monitor.config
        self._known = {recipient.key for recipient in recipients(self._config)}
        self._server = MailServer(self._config.email) if self._config.email else None
        self._down: dict[Channel, Failure] = {}  # so that a dead server costs one timeout, not one for each recipient

    def carry(self, envelopes: list[Envelope]) -> None:
        """One recipient's, in order, up to the first that has to wait."""
        for position, envelope in enumerate(envelopes):
            if self._monitor.stopping.is_set():
                return
            try:
                self._settle(envelope)
            except Failure as failure:
                if failure.fault is Fault.SERVER:
                    self._down[envelope.channel] = failure
                self._put_off(envelopes[position:], failure)
                return

    def close(self) -> None:
        if self._server:
            self._server.close()

    def _settle(self, envelope: Envelope) -> None:
        """Gets it sent or refused for good, or else raises Failure."""
        if envelope.channel in self._down:
            raise self._down[envelope.channel]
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
            prune_files(self._monitor.store, envelope.queued_at - self._config.storage.keep)
        elif key_of(envelope.channel, envelope.address) not in self._known:
            raise Failure(f"{envelope.address} is no longer in the config.", Fault.PERMANENT)
        elif envelope.channel is Channel.MAIL and self._server:
            date = envelope.queued_at.astimezone(self._config.zone)
            self._server.send(letter, envelope.address, envelope.message_id, date)
        else:
            chat.post(letter, envelope.address)

    def _give_up(self, envelope: Envelope, letter: Letter, failure: Failure) -> None:
        error = (
            f"{str(failure).rstrip('.')}. The report is saved as {write_file(self._monitor.store, envelope, letter)}"
        )
        with self._monitor.store.write() as db:
            outbox.mark_refused(db, envelope, error, self._monitor.now())
        self.errors.append(error)

    def _put_off(self, envelopes: list[Envelope], failure: Failure) -> None:
        with self._monitor.store.write() as db:
            outbox.put_off(db, envelopes, str(failure), self._monitor.now() + back_off(envelopes[0].attempts))
        self.errors.append(str(failure))


def back_off(earlier_failures: int) -> timedelta:
    return min(FIRST_RETRY * (1 << min(earlier_failures, 16)), LONGEST_RETRY)
