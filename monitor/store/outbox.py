"""Stores the reports that wait to be delivered, and what became of the others."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from sqlalchemy import Column, Connection, Integer, Table, Text, exists, select

from monitor.store.schema import Instant, among, metadata
from monitor.system.errors import SamepageError

STUCK_AFTER = timedelta(hours=1)  # longer than greylisting or a mail server's restart takes
REFUSAL_SHOWN = timedelta(days=7)

outbox = Table(
    "outbox",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("channel", Text, nullable=False),
    Column("address", Text, nullable=False),
    Column("message_id", Text, nullable=False),
    Column("queued_at", Instant, nullable=False),
    Column("attempts", Integer, nullable=False, server_default="0"),
    Column("next_attempt", Instant, index=True),  # null once it is sent or refused
    Column("error", Text),
    Column("sent_at", Instant),
    Column("refused_at", Instant, index=True),
    Column("subject", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("html", Text, nullable=False),
)
_is_waiting = outbox.c.next_attempt > datetime.fromisoformat("1970-01-01T00:00Z")  # a range, so that the index is used
_FINISHED = {"next_attempt": None, "text": "", "html": ""}


class Channel(StrEnum):
    """The way by which a report reaches its recipient."""

    MAIL = "mail"
    CHAT = "chat"
    FILE = "file"


class Letter(NamedTuple):
    """A report in words."""

    subject: str
    text: str
    html: str
    message_id: str  # the same on every try, so that a mail program can tell a repeat


class Envelope(NamedTuple):
    """The address and the attempts of a report that waits."""

    id: int
    channel: Channel
    address: str  # for a chat, the name of the variable that holds its URL
    queued_at: datetime
    attempts: int
    next_attempt: datetime
    error: str | None  # why the last attempt failed


class Fault(Enum):
    """Says where the trouble lies, which decides how long the report is kept."""

    SERVER = auto()  # no mail gets through until the server or the config is mended, so all of it is kept
    SENDER = auto()  # we may not write to this recipient, and perhaps to nobody; the report is kept until we may
    RECIPIENT = auto()  # this recipient cannot be reached for now, so the report is kept for some days
    PERMANENT = auto()  # trying again would get the same answer


class DeliveryError(SamepageError):
    """A report could not be delivered by mail, by chat or as a file."""

    def __init__(self, message: str, fault: Fault, *, may_be_content: bool = False) -> None:
        super().__init__(message)
        self.fault = fault
        self.may_be_content = may_be_content  # another report to the same recipient might be accepted


@dataclass(frozen=True, slots=True)
class Refusal:
    """A report that was given up."""

    address: str
    error: str
    at: datetime


@dataclass(frozen=True, slots=True)
class OutboxState:
    """What `status` shows of the outbox."""

    waiting: int
    oldest: datetime | None
    next_attempt: datetime | None
    error: str | None
    refused: list[Refusal]  # the last for each address, unless something has reached it since
    stuck: bool


def enqueue(db: Connection, channel: Channel, address: str, letter: Letter, now: datetime) -> None:
    envelope = {"channel": channel, "address": address, "queued_at": now, "next_attempt": now}
    db.execute(outbox.insert(), envelope | letter._asdict())


def waiting(db: Connection) -> list[Envelope]:
    """Lists the reports that wait, oldest first."""
    rows = db.execute(select(*outbox.c[Envelope._fields]).where(_is_waiting))
    return [Envelope(row.id, Channel(row.channel), *row[2:]) for row in sorted(rows)]


def first_error(envelopes: list[Envelope]) -> str | None:
    """Returns why the oldest report that has been tried still waits."""
    return next((envelope.error for envelope in envelopes if envelope.error), None)


def load_letter(db: Connection, envelope: Envelope) -> Letter:
    return Letter(*db.execute(select(*outbox.c[Letter._fields]).where(outbox.c.id == envelope.id)).one())


def mark_sent(db: Connection, envelope: Envelope, now: datetime) -> None:
    db.execute(outbox.update().where(outbox.c.id == envelope.id), {**_FINISHED, "sent_at": now, "error": None})


def mark_refused(db: Connection, envelope: Envelope, error: str, now: datetime) -> None:
    db.execute(outbox.update().where(outbox.c.id == envelope.id), {**_FINISHED, "refused_at": now, "error": error})


def put_off(db: Connection, envelopes: list[Envelope], error: str, until: datetime) -> None:
    these = outbox.update().where(among(outbox.c.id, (envelope.id for envelope in envelopes)))
    db.execute(these.values(attempts=outbox.c.attempts + 1, error=error, next_attempt=until))


def outbox_state(db: Connection, now: datetime) -> OutboxState:
    """Sums up the reports that wait, and those that were given up in the last week."""
    envelopes = waiting(db)
    oldest = envelopes[0].queued_at if envelopes else None
    next_attempt = min((envelope.next_attempt for envelope in envelopes), default=None)
    stuck = oldest is not None and now - oldest >= STUCK_AFTER
    return OutboxState(len(envelopes), oldest, next_attempt, first_error(envelopes), _refusals(db, now), stuck)


def _refusals(db: Connection, now: datetime) -> list[Refusal]:
    later = outbox.alias()
    reached = exists().where(
        later.c.id > outbox.c.id, later.c.address == outbox.c.address, later.c.sent_at.is_not(None)
    )
    recent = outbox.c.refused_at > now - REFUSAL_SHOWN
    query = select(outbox.c.address, outbox.c.error, outbox.c.refused_at).where(recent, ~reached)
    return list({row.address: Refusal(*row) for row in db.execute(query.order_by(outbox.c.refused_at))}.values())


def prune(db: Connection, before: datetime) -> None:
    db.execute(outbox.delete().where(outbox.c.next_attempt.is_(None), outbox.c.queued_at < before))
