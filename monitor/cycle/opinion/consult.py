"""Runs checks, asks the model what they are in doubt about, and runs them again with its answers."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from time import monotonic

from constraints.doubts import Answer, Doubt
from monitor.app import Monitor
from monitor.config.opinion import SecondOpinion
from monitor.cycle.opinion.chat import LONGEST_PAUSE, ChatModel, Replies
from monitor.cycle.opinion.exam import answer_key, examine
from monitor.findings.outcome import Outcome
from monitor.findings.snapshot import Snapshot
from monitor.store import opinions as stored
from pages.message import Message, say, say_count

log = logging.getLogger(__name__)

EXAM_AGAIN_AFTER = timedelta(days=1)  # a model that failed is tried again, as its server may have a better one by then

Check = Callable[[Snapshot], Outcome]


def consult(monitor: Monitor, snapshot: Snapshot, checks: Sequence[Check]) -> Outcome:
    """Runs the checks and returns their joint outcome. The caller must hold no write transaction.

    A check asks for a second opinion through `snapshot.opinions`, and is run again once the model has answered.
    """
    opinions, settings = snapshot.opinions, snapshot.config.second_opinion
    outcomes, due = {}, list(checks)
    while due:
        wanted: dict[Doubt, float] = {}
        doubts: dict[Check, dict[Doubt, float]] = {}
        for check in due:
            opinions.wanted = doubts[check] = {}
            outcomes[check] = check(snapshot)
            wanted |= doubts[check]
        answers = _Consultation(monitor, settings).run(sorted(wanted, key=wanted.__getitem__)) if settings else {}
        opinions.answers |= answers
        due = [check for check in due if any(doubt.id in answers for doubt in doubts[check])]
    total = Outcome()
    for outcome in outcomes.values():
        total.add(outcome)
    return total


class _Consultation:
    """Asks the model one round of questions, within the number and the time that the cycle has left."""

    def __init__(self, monitor: Monitor, settings: SecondOpinion) -> None:
        self._monitor, self._settings, self._allowance = monitor, settings, monitor.allowance
        self._chat, self._model = ChatModel(settings, monitor.stopping), stored.model_key(settings)

    def run(self, doubts: Sequence[Doubt]) -> dict[str, Answer]:
        """Asks as many new questions as the cycle allows, stores the answers, and returns them by question id."""
        allowance = self._allowance
        if not (doubts := [doubt for doubt in doubts if doubt.id not in allowance.seen]):
            return {}
        allowance.seen.update(doubt.id for doubt in doubts)
        if not self._is_fit():
            self._record(Replies(), skipped=len(doubts))
            return {}
        chosen = doubts[: max(self._settings.max_questions - allowance.asked, 0)]
        replies = self._ask(chosen)
        allowance.asked += replies.sent
        self._record(Replies(), skipped=len(doubts) - replies.sent)
        self._report(_problem(replies, len(doubts) - len(chosen)))
        return _valid(replies)

    def _is_fit(self) -> bool:
        """Says whether the model may be asked now. A model that has not passed the exam takes it first."""
        store, now, resting_until = self._monitor.store, self._monitor.now(), self._allowance.resting_until
        if resting_until and now < resting_until <= now + timedelta(seconds=LONGEST_PAUSE):
            return False
        with store.read() as db:
            state = stored.model_state(db, self._model)
            if state.passed:
                return True
            known = {
                each.id: answer for each in answer_key() if (answer := stored.load_answer(db, self._model, each.id))
            }
        if state.examined_at and abs(now - state.examined_at) < EXAM_AGAIN_AFTER:
            self._report(state.problem)
            return False
        grade = examine(self._ask, known)
        if grade.passed is not None:
            with store.write() as db:
                state = replace(stored.model_state(db, self._model), passed=grade.passed, examined_at=now)
                stored.save_model_state(db, self._model, state if grade.passed else replace(state, problem=grade.note))
                stored.forget_answers(db, self._model)  # so that a later exam asks its questions again
        if not grade.passed:
            self._report(grade.note)
        return bool(grade.passed)

    def _ask(self, doubts: Sequence[Doubt]) -> Replies:
        allowance, started = self._allowance, monotonic()
        replies = self._chat.ask(doubts, max(self._settings.deadline.total_seconds() - allowance.seconds, 0))
        allowance.seconds += monotonic() - started
        if replies.pause:
            until = self._monitor.now() + timedelta(seconds=replies.pause)
            allowance.resting_until = self._monitor.allowance.resting_until = until  # another cycle may have begun
        self._record(replies)
        return replies

    def _record(self, replies: Replies, skipped: int = 0) -> None:
        answers = _valid(replies)
        with self._monitor.store.write() as db:
            stored.save_answers(db, self._model, answers, self._monitor.now())
            state = stored.model_state(db, self._model)
            state = replace(
                state,
                answers=state.answers + len(answers),
                failures=state.failures + replies.sent - len(answers),
                skipped=state.skipped + skipped,
                tokens=state.tokens + replies.tokens,
            )
            stored.save_model_state(db, self._model, state)

    def _report(self, problem: Message | None) -> None:
        """Logs a cycle's first problem and keeps it for `status`. A later cycle without one clears it."""
        if self._allowance.has_problem or self._monitor.stopping.is_set():
            return
        self._allowance.has_problem = bool(problem)
        if problem:
            log.warning("Second opinion: %s", problem)
        with self._monitor.store.write() as db:
            stored.save_model_state(db, self._model, replace(stored.model_state(db, self._model), problem=problem))


def _valid(replies: Replies) -> dict[str, Answer]:
    return {question: answer for question, answer in replies.answers.items() if answer}


def _problem(replies: Replies, over_cap: int) -> Message | None:
    if replies.failure:
        return say("The model failed, so the built-in verdicts stand: {reason}.", reason=replies.failure)
    if garbled := len(replies.answers) - len(_valid(replies)):
        return say_count(
            "{count} answer was none of the three words, so the built-in verdict stands there.",
            "{count} answers were none of the three words, so the built-in verdicts stand there.",
            garbled,
        )
    if over_cap:
        return say_count(
            "{count} question was past max_questions, so the built-in verdict stands there.",
            "{count} questions were past max_questions, so the built-in verdicts stand there.",
            over_cap,
        )
    return None
