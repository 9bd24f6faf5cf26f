"""Stores what a language model has answered, and how asking it has gone. Of a question, only a hash is stored."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from sqlalchemy import Column, Connection, Table, Text, select

from constraints.doubts import Answer
from monitor.config.root import SecondOpinion
from monitor.store.schema import Instant, JsonOf, metadata
from pages.message import Message


@dataclass(frozen=True, slots=True)
class ModelState:
    """How the configured language model has performed."""

    passed: bool | None = None  # whether it passed its exam; None until it has finished that
    examined_at: datetime | None = None
    answers: int = 0  # these four count from its first use
    failures: int = 0  # questions that it was asked, and did not answer with one of the three words
    skipped: int = 0  # questions that it was not asked
    tokens: int = 0  # as its server counts them
    problem: Message | None = None  # what went wrong the last time that there were questions


models = Table(
    "models",
    metadata,
    Column("model", Text, primary_key=True),
    Column("state", JsonOf(ModelState), nullable=False),
)

answers = Table(
    "answers",
    metadata,
    Column("model", Text, primary_key=True),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("asked_at", Instant, nullable=False),
    sqlite_with_rowid=False,
)


def model_key(settings: SecondOpinion) -> str:
    """Returns a key for a model with its server and parameters. It is a hash, as the address may hold a secret."""
    identity = json.dumps([settings.url, settings.model, settings.parameters], sort_keys=True)
    return sha256(identity.encode()).hexdigest()[:16]


def model_state(db: Connection, model: str) -> ModelState:
    return db.scalar(select(models.c.state).where(models.c.model == model)) or ModelState()


def save_model_state(db: Connection, model: str, state: ModelState) -> None:
    db.execute(models.insert().prefix_with("OR REPLACE"), {"model": model, "state": state})


def load_answer(db: Connection, model: str, question: str) -> Answer | None:
    found = db.scalar(select(answers.c.answer).where(answers.c.model == model, answers.c.question == question))
    return Answer(found) if found else None


def save_answers(db: Connection, model: str, given: Mapping[str, Answer], now: datetime) -> None:
    if rows := [{"model": model, "question": key, "answer": answer, "asked_at": now} for key, answer in given.items()]:
        db.execute(answers.insert().prefix_with("OR REPLACE"), rows)


def forget_answers(db: Connection, model: str) -> None:
    db.execute(answers.delete().where(answers.c.model == model))


def prune(db: Connection, before: datetime) -> None:
    db.execute(answers.delete().where(answers.c.asked_at < before))
