import pytest

from constraints.checks.content import read_place
from monitor.cycle.check.settle import settle
from monitor.cycle.constraints import check as follow
from monitor.cycle.crawl.single import fetch_pages
from monitor.cycle.crawl.sites import crawl_lock
from monitor.operations.actions import acknowledge
from tests.support.site import html


def test_the_newer_text_is_right_even_against_a_majority(campus):
    installation = campus.start("£100", "£100", "£100")
    assert campus.check() == []
    campus.edit(2, "£100", "£120")
    assert campus.check() == [("violation", "01")]
    finding = installation.findings()[0].finding
    (current,) = finding.current
    assert (current.marked, current.was, current.was_marks) == (["£120"], "The fee is £100 a year.", ((11, 15),))
    assert [(quote.marked, quote.instead) for quote in finding.stale] == [(["£100"], ("£120",))] * 2
    campus.edit(0, "£100", "£120")
    assert campus.check() == [("violation", "1")]
    campus.edit(1, "£100", "£120")
    assert campus.check() == []


def test_a_second_change_updates_the_finding_and_going_back_resolves_it(campus):
    installation = campus.start("£100", "£100")
    campus.check()
    campus.edit(1, "£100", "£120")
    (first,) = installation.check()
    campus.edit(1, "£120", "£130")
    (second,) = installation.check()
    assert second.id == first.id
    assert (second.finding.current[0].marked, second.finding.current[0].was) == (["£130"], "The fee is £100 a year.")
    campus.edit(1, "£130", "£100")
    assert campus.check() == []


def test_editing_the_stale_place_elsewhere_does_not_turn_the_verdict(campus):
    campus.start("£100", "£100")
    campus.check()
    campus.edit(1, "£100", "£120")
    campus.check()
    campus.edit(0, "a year", "each year")
    assert campus.check() == campus.check() == [("violation", "0")]


def test_a_copy_that_departs_from_the_source_is_itself_stale(campus):
    installation = campus.start("£100", "£100")
    installation.configure(campus.base + campus.equal(f'source = "{campus.url(1)}"\nrepair = "auto"'))
    campus.check()
    campus.edit(0, "£100", "£120")
    assert campus.check() == [("violation", "0")]
    assert installation.findings()[0].finding.memo["auto_repair"]


@pytest.mark.parametrize(("sites", "extra"), [(2, "authority = true"), (3, "")])
def test_a_page_that_departs_from_an_authority_or_several_sites_is_itself_stale(campus, sites, extra):
    campus.start("£100", "£100", "£100", sites=sites, extra=extra)
    campus.check()
    campus.edit(1, "£100", "£120")
    assert campus.check() == [("violation", "1")]


def test_once_its_owner_acknowledges_a_departure_the_other_sites_are_stale(campus):
    installation = campus.start("£100", "£100", "£100", sites=3)
    campus.check()
    campus.edit(1, "£100", "£120")
    acknowledge(installation.monitor, installation.check()[0].id, None)
    assert campus.check() == campus.check() == [("violation", "02")]


def test_a_change_elsewhere_on_one_page_reads_no_other_page(campus, monkeypatch):
    campus.start("£100", "£100", "£100")
    campus.check()
    read = set()
    monkeypatch.setattr(follow, "read_place", lambda place, *rest: read.add(place.url) or read_place(place, *rest))
    campus.edit(1, "Ask at the desk", "Ask at the front desk")
    assert campus.check() == campus.check() == []
    assert read == {campus.url(1)}


def test_a_new_constraint_learns_from_the_stored_versions(campus):
    installation = campus.start("£100", "£100")
    installation.configure(campus.base)
    campus.check()
    campus.edit(1, "£100", "£120")
    campus.check()
    installation.configure(campus.base + campus.equal())
    assert campus.check() == [("violation", "0")]


@pytest.mark.parametrize(("edited", "stale"), [(0, "1"), (1, "0")])
def test_the_side_of_an_inclusion_that_did_not_change_the_fact_is_stale(campus, edited, stale):
    installation = campus.start("£100", "£100")
    part, whole = f'{{ url = "{campus.url(0)}", select = ".fee" }}', f'{{ url = "{campus.url(1)}" }}'
    installation.configure(
        f'{campus.base}[[constraint]]\nname = "I"\nkind = "inclusion"\npart = {part}\nwhole = {whole}'
    )
    campus.check()
    campus.edit(edited, "£100", "£120")
    campus.edit(1 - edited, "The fee", "The annual fee")
    assert campus.check() == [("violation", stale)]


def test_a_registered_place_is_never_muted(campus):
    campus.start("£100", "£100", extra='archive = ["/0"]')
    for at in (0, 1):
        campus.write(at, '<p class="fee">Last updated 3 January 2027</p>')
    campus.check()
    campus.edit(1, "3 January", "4 January")
    assert campus.check() == [("violation", "0")]


def test_a_place_follows_its_page_through_a_move_a_redesign_and_a_new_value(campus):
    installation = campus.start("£100", "£100", rule='compare = "money"')
    campus.check()
    site = campus.site(1)
    site.pages["/new"] = html("<div><h1>Page B</h1><div><div>The fee is £120 a year.</div></div>Ask at the desk.</div>")
    site.pages["/1"] = lambda request: request.reply(301, headers={"Location": "/new"})
    assert campus.check() == [("violation", "0")]
    assert installation.json("constraints")["constraints"][0]["places"][1]["url"] == site.at("/new")
    campus.edit(0, "£100", "£120")
    assert campus.check() == []


def test_absent_finds_any_spelling_on_every_site_and_lets_go_of_each_page(campus):
    installation = campus.start("1 May 2027", "2027-05-01", "<s>1 May 2027</s>", "2 May", "May 1st", sites=2)
    absent = '[[constraint]]\nname = "Gone"\nkind = "absent"\ntext = "fee is 1 May 2027"\n'
    base = campus.base.replace('name = "site0"', 'name = "site0"\narchive = ["/4"]')
    installation.configure(base)
    campus.check()
    installation.configure(base + absent)
    assert [(kind, sorted(pages)) for kind, pages in campus.check()] == [("violation", ["0", "1"])]
    campus.edit(0, "The fee is 1 May 2027 a year.", "Closed.")
    assert campus.check() == [("violation", "1")]
    campus.edit(1, "The fee is 2027-05-01 a year.", "Closed.")
    assert campus.check() == []
    campus.edit(3, "is 2 May", "is 1 May")
    assert campus.check() == [("violation", "3")]


def test_a_page_that_names_its_old_fee_beside_the_new_one_leaves_the_others_stale(campus):
    installation = campus.start("£100", "£100")
    table = campus.equal('compare = "money"').replace('select = ".fee"', 'select = ".fee", near = "fee is"')
    installation.configure(campus.base + table)
    campus.check()
    campus.edit(0, "£100", "£120 (was £100)")
    assert campus.check() == [("violation", "1")]
    campus.edit(1, "£100", "£120")
    assert campus.check() == []


def test_half_a_crawl_is_not_taken_for_half_an_update(campus):
    installation = campus.start("£100", "£100")
    campus.check()
    campus.edit(0, "£100", "£120")
    fetch_pages(installation.monitor, [campus.url(0)], fresh=True)
    with crawl_lock(installation.monitor.store, "site0"):
        settle(installation.monitor)
    assert installation.findings() == []
    settle(installation.monitor)
    assert len(installation.findings()) == 1
