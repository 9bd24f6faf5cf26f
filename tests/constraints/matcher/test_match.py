"""How signals become a probability. The weights are made up here, or drop out of what is compared."""

import json
from dataclasses import replace
from math import log

import pytest

from constraints.matcher.match import VERDICT, match, match_if_edited, passes_screen
from constraints.matcher.pair import likeness, overlap, same_passage, same_sentence, share, worth
from constraints.matcher.signals import SIGNALS
from constraints.matcher.table import AGAINST, FOR, Question, Signal, SignalTable, Topic, Use, topic_of
from constraints.matcher.wording import reason_for
from pages.terms import meanings_of
from tests.support.pairs import marked, pair_of


def odds(found):
    return log(found.probability / (1 - found.probability))


def test_a_table_adds_to_its_bias_the_weighted_signals_of_one_question_and_topic(tmp_path):
    drift = {"bias": [-1, 2], "length": [0.5, 0], "one": [-3, 1]}
    (file := tmp_path / "weights.json").write_text(
        json.dumps({"topics": ["day", "time"], "drift": drift, "screen": {"bias": [7, 8]}})
    )
    table, measured = SignalTable(file), []

    @table.signal(FOR, use=Use.DRIFT, is_quick=True)
    def length(pair):
        measured.append(pair)
        return len(pair)

    @table.signal(AGAINST)
    def one(pair):
        return 1

    assert table == {"length": Signal(length, FOR, True, Use.DRIFT), "one": Signal(one, AGAINST, False, Use.BOTH)}
    assert table.log_odds("four", Question.DRIFT, Topic.DAY) == -2
    assert table.log_odds("unweighted", Question.DRIFT, Topic.TIME) == 3
    assert table.log_odds("unweighted", Question.SCREEN, Topic.TIME) == 8
    assert measured == ["four"]


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Chair: [Ada Quill]", Topic.WORDS),
        ("Choir: [Tuesday]", Topic.DAY),
        ("Deadline: [17:00]", Topic.TIME),
        ("Write to [ada@fen.org]", Topic.CONTACT),
        ("Fee: [£5]", Topic.AMOUNT),
        ("Room [5]", Topic.NUMBER),
    ],
)
def test_a_pair_takes_the_weights_of_its_sort_of_value(text, topic):
    assert topic_of(*marked(f"<p>{text}") * 2) is topic


@pytest.mark.parametrize("question", [Question.DRIFT, Question.CONTRADICTION])
@pytest.mark.parametrize(("verdict", "shift"), [(None, 0), (True, VERDICT), (False, -VERDICT)])
def test_a_verdict_on_the_two_statements_shifts_their_odds(question, verdict, shift):
    pair = pair_of("<p>Locker fee: [£5→£6]", "<p>Lockers: [£5]")
    pair.corpus.verdict_on = lambda *statements: {(pair.now, pair.other): verdict}[statements]
    assert match(pair, question).reason == reason_for(pair)
    assert odds(match(pair, question)) == pytest.approx(SIGNALS.log_odds(pair, question, Topic.AMOUNT) + shift)


@pytest.mark.parametrize(("log_odds", "passes"), [(0, True), (-0.1, False)])
def test_a_pair_passes_the_screen_from_even_odds(monkeypatch, log_odds, passes):
    pair = pair_of("<p>Regatta: [1 May]", "<p>Deadline: [8 May]")
    monkeypatch.setattr(SIGNALS, "log_odds", lambda *asked: log_odds * (asked == (pair, "screen", "deadline")))
    assert passes_screen(pair) is passes


def test_a_supposed_edit_is_weighed_as_a_real_one():
    edited, same = (pair_of(f"<p>Locker fee: [{value}]", "<p>Locker fee: [£5]") for value in ("£5→£6", "£5"))
    edited = replace(edited, corpus=same.corpus)
    assert match_if_edited(same.one, same.other, same.corpus) == match(edited)


def test_a_word_for_a_kind_of_fact_is_worth_half_a_telling_one():
    locker, fee, both, none = (meanings_of(text, "en") for text in ("locker", "fee", "locker fee", "the"))
    assert [worth(each) for each in (locker, fee, both, none)] == [1, 0.5, 1.5, 0]
    assert [share(locker, both), share(both, locker), share(locker, fee), share(none, both)] == [1, 2 / 3, 0, 0]
    assert [overlap(fee, both), overlap(both, fee), overlap(fee, locker)] == [1 / 3, 1 / 3, 0]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("<h2>Gym</h2><p>Locker: [£5]", "<h2>Gym</h2><p>Locker: [£6]", 1),
        ("<p>Locker: [£5]", "<p>Locker: [£6]", 0.8),
        ("<p>Gym locker: [£5]", "<p>Locker: [£6]", 0.5),
        ("<p>Locker: [£5]", "<h2>Locker</h2><p>Key: [£6]", 0.2),
        ("<p>Locker: [£5]", "<p>Bus: [£6]", 0),
    ],
)
def test_likeness_counts_labels_most_and_is_the_same_both_ways(one, other, expected):
    assert [likeness(*each) for each in pair_of(one, other).both_ways] == pytest.approx([expected] * 2)


@pytest.mark.parametrize(
    ("other", "sentence", "passage"),
    [
        ("Welcome. Lockers cost [£6] until May 1st. Ask us.", True, True),
        ("Greetings. Lockers cost [£5] until 1 May. Ask us.", True, False),
        ("Welcome. Lockers cost [£5] until 1 May. Ask them.", True, False),
        ("Welcome. Lockers cost [£5] from 1 May. Ask us.", False, False),
    ],
)
def test_a_copy_may_differ_only_in_the_value_and_in_spelling(other, sentence, passage):
    pair = pair_of("<p>Welcome. Lockers cost [£5] until 1 May. Ask us.", f"<p>{other}")
    assert (same_sentence(pair.one, pair.other), same_passage(pair.one, pair.other)) == (sentence, passage)
