"""Delivers what the outbox holds. Success is recorded last, so a kill may repeat a report but never loses one."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass

from filelock import Timeout

from monitor.app import Monitor
from monitor.reports.recipients import key_of
from monitor.store import outbox
from monitor.store.outbox import Envelope


@dataclass(frozen=True, slots=True)
class Delivery:
    sent: int = 0
    waiting: int = 0
    error: str | None = None  # why something waits, or was refused just now


def deliver(monitor: Monitor, at_once: bool = False) -> Delivery:
    """Tries what is due or, `at_once`, all that waits."""
    sent, errors = _deliver_alone(monitor, at_once) if _due(monitor, at_once) else (0, [])
    with monitor.store.read() as db:
        state = outbox.outbox_state(db, monitor.now())
    return Delivery(sent, state.waiting, " ".join(dict.fromkeys(errors)) or state.error)


def _deliver_alone(monitor: Monitor, at_once: bool) -> tuple[int, list[str]]:
    from monitor.reports.courier import Courier

    lock = monitor.store.lock("deliver")
    while not monitor.stopping.is_set():
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            continue
        with held, closing(Courier(monitor)) as courier:
            for envelopes in _due(monitor, at_once):
                courier.carry(envelopes)
            return courier.sent, courier.errors
    return 0, []


def _due(monitor: Monitor, at_once: bool) -> list[list[Envelope]]:
    """By recipient, oldest first. A new report takes the older ones with it, so that none overtakes another."""
    queues = defaultdict(list)
    with monitor.store.read() as db:
        for envelope in outbox.waiting(db):
            queues[key_of(envelope.channel, envelope.address)].append(envelope)
    now = monitor.now()
    return [queue for queue in queues.values() if at_once or any(envelope.next_attempt <= now for envelope in queue)]
