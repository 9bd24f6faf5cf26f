import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from constraints.constraint import Comparison, Constraint, Rule
from monitor.config import make_config
from monitor.config.rules import constraints_toml
from monitor.cycle.constraints.accepted import constraint_from_finding, constraint_from_places, forbid_text
from monitor.cycle.constraints.registry import list_constraints, named_pages, unique_name
from monitor.store.findings import history
from monitor.system.errors import SamepageError
from pages.places import Place


def accept(campus, name="Fee", near=None):
    places = [Place(campus.url(at), ".fee", near) for at in range(campus.count)]
    return constraint_from_places(campus.installation.monitor, name, places).registered.id


@pytest.fixture
def installation(campus):
    """Two pages that agree, crawled, and no constraint."""
    installation = campus.start("£100", "£100")
    installation.configure(campus.base)
    campus.check()
    return installation


def test_a_renamed_or_edited_constraint_keeps_its_finding_and_a_removed_one_closes_it(campus):
    installation = campus.start("£100", "£90")
    (opened,) = installation.check()
    for table in (campus.equal(name="Tuition"), campus.equal('compare = "money"', "Tuition", "p.fee")):
        installation.configure(campus.base + table)
        assert [stored.id for stored in installation.check()] == [opened.id]
    installation.configure(campus.base)
    assert campus.check() == []
    with installation.monitor.store.read() as db:
        assert history(db, opened.id)[-1].what == "closed"


def test_an_edited_constraint_is_checked_again_though_no_page_changed(campus):
    installation = campus.start("£100", "£100")
    campus.check()
    installation.configure(campus.base + campus.equal(select="h1"))
    assert campus.check() == [("violation", "1")]


def test_ticked_places_are_compared_by_what_they_share(campus, installation):
    accept(campus, "Whole line")
    accept(campus, "", near="is * a year")
    states = list_constraints(installation.monitor)
    assert [(state.constraint.name, state.constraint.compare, state.standing) for state in states] == [
        ("Whole line", "text", "holds"),
        ("The fee is", "money", "holds"),
    ]


def test_an_accepted_constraint_outlasts_a_redesign_before_its_first_cycle(campus, installation):
    accept(campus)
    campus.write(0, "<div><div>The fee is £120 a year.</div></div>")
    assert campus.check() == [("violation", "1")]


def test_the_same_rule_is_added_once_and_names_stay_unique(campus, installation):
    assert accept(campus) == accept(campus, "Again")
    forbid_text(installation.monitor, "Fee", "£90")
    assert [state.constraint.name for state in list_constraints(installation.monitor)] == ["Fee", "Fee (2)"]


def test_an_accepted_constraint_is_not_lost_to_another_of_its_name_in_the_config(campus, installation):
    accept(campus)
    installation.configure(campus.base + '[[constraint]]\nname = "Fee"\nkind = "absent"\ntext = "£90"\n')
    campus.check()
    assert [state.constraint.kind for state in list_constraints(installation.monitor)] == ["absent", "equal"]


def test_places_that_cannot_be_compared_are_refused_with_the_reason(campus, installation):
    with pytest.raises(SamepageError, match="The words “price” are not there"):
        accept(campus, near="price")


def test_pasting_accepted_constraints_makes_no_duplicate(campus, installation):
    constraint_id = accept(campus, 'The "fee" \\ 料金')
    campus.write(0, "<div>The fee is £120 a year.</div>")
    (opened,) = installation.check()
    installation.configure(campus.base + installation.run("constraints", "--toml").stdout)
    assert [(stored.id, stored.finding.stale) for stored in installation.check()] == [(opened.id, opened.finding.stale)]
    (listed,) = installation.json("constraints")["constraints"]
    assert (listed["id"], listed["origin"], listed["state"]) == (constraint_id, "config", "violated")
    assert "in the config file" in installation.run("constraints remove", constraint_id).stderr


def test_removing_a_constraint_closes_its_finding(campus, installation):
    constraint_id = forbid_text(installation.monitor, "", "£100").registered.id
    assert campus.check() == [("violation", "01")]
    assert "violated" in installation.run("constraints").stdout
    assert installation.run("constraints remove", constraint_id).exit_code == 0
    assert campus.check() == []
    assert "There is no constraint" in installation.run("constraints remove", constraint_id).stderr


def test_an_accepted_constraint_asks_for_no_page_of_a_site_that_was_removed(campus):
    installation = campus.start("£100", "£90", sites=2)
    installation.configure(campus.base)
    campus.check()
    accept(campus)
    assert campus.check() == [("violation", "1")]
    installation.configure(campus.base.rpartition("[[site]]")[0])
    assert campus.check() == []
    with installation.monitor.store.read() as db:
        assert named_pages(db, installation.monitor.config) == {campus.url(0)}


LIST = "<h2>Our courses</h2><ul><li>Marine Biology</li><li>Civil Engineering</li><li>Modern History</li></ul>"
PHRASE = "<p>{} by Professor Hollis Marchetti of the Institute{}.</p>"


@pytest.mark.parametrize(
    ("one", "other", "old", "new", "rule"),
    [
        (
            "<p>The application fee is £1,350.</p>",
            "<p>Application fee: £1,350 (deposit £40)</p>",
            "1,350",
            "1,420",
            "money",
        ),
        (PHRASE.format("Chaired", ""), PHRASE.format("Chaired", ""), "Hollis Marchetti", "Ines Okafor", "text"),
        (LIST, LIST, "<li>Modern History</li>", "<li>Modern History</li><li>Applied Physics</li>", "text"),
        (*['<p>Fill in the <a href="/f/form-a.pdf">application form</a>.</p>'] * 2, "form-a", "form-b", "link"),
    ],
)
def test_a_drift_becomes_a_constraint_and_stays_one_problem(campus, installation, one, other, old, new, rule):
    installation.configure(campus.base + "[audit]\nbroken = false\n")
    campus.write(0, other)
    campus.write(1, one)
    campus.check()
    campus.edit(1, old, new)
    (drift,) = installation.check()
    constraint_from_finding(installation.monitor, drift.id)
    (violation,) = installation.findings()
    assert (violation.finding.kind, violation.news_at) == ("violation", None)
    assert list_constraints(installation.monitor)[0].constraint.compare == rule
    assert campus.check() == [("violation", "0")]
    campus.edit(0, old, new)
    assert campus.check() == []
    assert list_constraints(installation.monitor)[0].standing == "holds"


@given(st.text(min_size=1), st.text(min_size=1), st.sampled_from([Rule.EQUAL, Rule.INCLUSION]), st.integers(2, 3))
def test_any_constraint_reads_back_from_its_toml(name, near, kind, count):
    places = tuple(Place(f"https://example.edu/{at}", '[lang="en"] > p', near) for at in range(count))
    compare = Comparison.DATE if kind is Rule.EQUAL else Comparison.TEXT
    constraint = Constraint(name, kind, places, compare, places[0].url, auto_repair=True)
    tables = tomllib.loads(constraints_toml([constraint])) | {"site": [{"url": "example.edu"}]}
    assert make_config(tables, Path()).constraints == (constraint,)


def test_a_name_loses_the_quotation_marks_that_messages_would_double():
    assert unique_name("“Call  us”", {"Call us"}) == "Call us (2)"
