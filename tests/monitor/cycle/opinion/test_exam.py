from pathlib import Path

import pytest

from constraints.doubts import PROMPT, Answer
from monitor.config import make_config
from monitor.cycle.opinion import Replies, answer_key, examine
from monitor.operations.validation import validate
from monitor.system.errors import SamepageError


@pytest.fixture
def trial(serve, model):
    def run(**keys):
        tables = {"site": [{"url": serve().url}], "second_opinion": {"url": model.url, "model": "mock", **keys}}
        return list(validate(make_config(tables, Path())))[-1]

    return run


def test_validate_passes_a_model_that_knows_the_answers(trial, model, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "sesame\n")
    result = trial(key_env="MODEL_KEY", url=f"{model.url}/?api-version=1", parameters={"reasoning_effort": "low"})
    assert (result.subject, result.ok, result.note) == ("model mock", True, "It got 12 of 12 test questions right.")
    path, headers, body = model.requests[0]
    assert (path, headers["Authorization"]) == ("/v1/chat/completions?api-version=1", "Bearer sesame")
    assert body.keys() == {"model", "messages", "stream", "reasoning_effort"}
    assert body["messages"][0] == {"role": "system", "content": PROMPT}


@pytest.mark.parametrize("answer", [*Answer, "Certainly! Let me think.", None])
def test_a_model_that_always_says_the_same_is_turned_down(trial, model, answer):
    model.is_weak, model.answer = True, lambda _: answer
    result = trial()
    assert not result.ok
    assert result.note.startswith("The model is not used")
    assert ("three words" in result.note) is (answer not in list(Answer))


def test_validate_says_what_to_check_when_the_server_refuses(trial, model):
    model.is_weak, model.answer = True, lambda _: lambda request: request.reply(401, "bad key sesame")
    told = "The model could not be tested: the server answers 401 Unauthorized; check the key that key_env names."
    assert trial().note == told


def test_validate_names_a_key_that_is_not_set(trial, model):
    assert trial(key_env="UNSET_MODEL_KEY").note == "the environment variable UNSET_MODEL_KEY is not set"
    assert not model.requests


@pytest.mark.parametrize(("mistakes", "passed"), [(1, True), (2, False)])
def test_one_mistake_is_allowed_and_an_exam_that_was_cut_short_goes_on(mistakes, passed):
    key, asked = answer_key(), []
    wrong = list(key)[-mistakes:]
    known = {doubt.id: answer for doubt, answer in list(key.items())[:9]}

    def ask(doubts):
        asked.extend(doubts)
        return Replies({doubt.id: Answer.UNSURE if doubt in wrong else key[doubt] for doubt in doubts})

    assert examine(ask, known).passed is passed
    assert asked == list(key)[9:]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"share_sites": "intranet"}, "no [[site]] has that name"),
        ({"parameters": {"stream": True}}, "[second_opinion], parameters: cannot have “stream”"),
        ({"max_question": 3}, "did you mean “max_questions”"),
    ],
)
def test_a_mistake_in_the_table_is_named(trial, keys, told):
    with pytest.raises(SamepageError) as error:
        trial(**keys)
    assert told in str(error.value)
