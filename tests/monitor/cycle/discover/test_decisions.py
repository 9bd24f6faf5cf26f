import pytest

from monitor.cycle.catalogs import all_catalogs
from monitor.cycle.crawl.sites import crawl_sites
from monitor.cycle.discover import discover
from monitor.cycle.indexing import index_pages
from monitor.operations.proposals import reject
from tests.support.installation import site_table
from tests.support.site import html


@pytest.fixture
def website(serve):
    return serve(
        {
            "/fees.html": html("<h1>Fees</h1><p>Tuition: £900</p><p>Write to office@example.edu</p>", "Fees"),
            "/faq.html": html('<p>The "tuition" is £900 a year.</p><p>E-mail: office@example.edu</p>', "FAQ"),
        }
    )


@pytest.fixture
def installation(website, install):
    installation = install(site_table(website))
    installation.check()
    return installation


def ids(installation):
    return {each["compare"]: each["id"] for each in installation.json("proposals")["proposals"]}


def change_fee(website, *paths):
    for path in paths:
        website.edit(path, "£900", "£950")


def test_an_accepted_proposal_opens_no_finding_until_one_copy_changes(website, installation):
    assert installation.run("accept", *ids(installation).values()).exit_code == 0
    assert (installation.check(), ids(installation)) == ([], {})
    change_fee(website, "/fees.html")
    (stored,) = installation.check()
    assert (stored.finding.kind, stored.finding.stale[0].url) == ("violation", website.at("faq.html"))


def test_an_id_outlasts_other_edits_a_further_copy_and_a_change_of_all_copies(website, installation):
    before = ids(installation)
    website.edit("/faq.html", "<body>", "<body><h1>Questions</h1>")
    website.pages["/new.html"] = html("<p>Our tuition comes to £900.</p>", "New")
    installation.check()
    assert ids(installation) == before
    change_fee(website, "/fees.html", "/faq.html", "/new.html")
    installation.check()
    assert ids(installation) == before


def test_one_that_stops_holding_is_withdrawn_and_returns_with_its_id(website, installation):
    before = ids(installation)
    change_fee(website, "/fees.html")
    installation.check()
    assert ids(installation) == {"email": before["email"]}
    assert "no longer holds" in installation.run("accept", before["money"]).stderr
    website.edit("/fees.html", "£950", "£900")
    installation.check()
    assert ids(installation) == before


def test_accepting_is_refused_where_a_page_changed_since_discovery_and_the_others_go_through(website, installation):
    before = ids(installation)
    change_fee(website, "/fees.html")
    crawl_sites(installation.monitor, installation.monitor.config.sites)
    result = installation.run("accept", before["money"], 999, before["email"])
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 2)
    assert len(installation.json("constraints")["constraints"]) == 1


def test_a_rejection_is_remembered_when_the_fact_changes_too(website, installation):
    installation.run("reject", ids(installation)["money"])
    installation.check()
    change_fee(website, "/fees.html", "/faq.html")
    installation.check()
    assert list(ids(installation)) == ["email"]


def test_a_rejection_stays_with_its_fact_when_another_with_the_same_value_appears(website, installation):
    def add(subject, *paths):
        for path, word in zip(paths, ("is", "for"), strict=True):
            website.pages[path] = html(f"<p>{subject} {word} £900</p>", path[1])
        installation.check()
        listed = installation.json("proposals")["proposals"]
        return {each["places"][0]["text"].split()[0]: each["id"] for each in listed if "£" in each["places"][0]["text"]}

    before = add("Parking", "/p.html", "/q.html")
    installation.run("reject", before.pop("Parking"))
    after = add("Laundry", "/a.html", "/b.html")
    assert after.pop("Laundry") not in before.values()
    assert after == before != {}


def test_accepting_twice_makes_one_constraint(installation):
    fee = ids(installation)["money"]
    assert [installation.run("accept", fee).exit_code for _ in range(2)] == [0, 0]
    assert len(installation.json("constraints")["constraints"]) == 1


def test_a_rejection_made_while_discovery_runs_stands(website, installation):
    monitor, fee = installation.monitor, ids(installation)["money"]
    website.edit("/faq.html", "<body>", "<body><h1>Questions</h1>")
    crawl_sites(monitor, monitor.config.sites)
    index_pages(monitor)
    discover(monitor, lambda step, *_: step == "Writing proposals" and reject(monitor, [fee]))
    assert list(ids(installation)) == ["email"]


def test_nothing_is_rejected_if_one_id_is_unknown(installation):
    before = ids(installation)
    assert "no proposal 999" in installation.run("reject", before["money"], 999).stderr
    assert ids(installation) == before


def test_pasted_toml_is_a_config_that_holds_and_is_not_offered_again(website, installation):
    installation.configure(site_table(website) + installation.run("proposals", "--toml").stdout)
    assert len(installation.monitor.config.constraints) == 2
    assert (installation.check(), ids(installation)) == ([], {})


def test_what_a_constraint_covers_is_offered_only_once_that_is_removed(website, installation):
    places = ", ".join(f'{{ url = "{website.at(path)}" }}' for path in website.pages)
    rule = f'[[constraint]]\nname = "Fee"\nkind = "equal"\ncompare = "money"\nplaces = [{places}]'
    installation.configure(site_table(website) + rule)
    installation.check()
    assert list(ids(installation)) == ["email"]
    installation.configure(site_table(website))
    installation.check()
    assert set(ids(installation)) == {"email", "money"}


def test_accepting_a_drift_makes_it_a_constraint_and_rejecting_it_points_to_dismiss(website, installation):
    change_fee(website, "/fees.html")
    (drift,) = installation.check()
    assert "samepage dismiss" in installation.run("reject", drift.id).stderr
    installation.run("accept", drift.id)
    assert [stored.finding.kind for stored in installation.check()] == ["violation"]


def test_accepting_a_drift_of_two_facts_makes_a_constraint_for_each(serve, install):
    dates = "<h1>{}</h1><p>Papers are due on 3 March 2027, and authors hear from us on 9 April 2027.</p>".format
    website = serve({"/call.html": html(dates("Call"), "Call"), "/dates.html": html(dates("Dates"), "Dates")})
    installation = install(site_table(website))
    installation.check()
    website.edit("/call.html", "3 March", "17 March")
    website.edit("/call.html", "9 April", "23 April")
    (drift,) = installation.check()
    assert installation.run("accept", drift.id).exit_code == 0
    assert len(installation.json("constraints")["constraints"]) == 2
    website.edit("/dates.html", "3 March", "17 March")
    (violation,) = installation.check()
    assert (violation.finding.kind, violation.finding.stale[0].marked) == ("violation", ["9 April 2027"])


def test_a_list_page_is_offered_once_and_accepting_tracks_it(serve, install):
    subjects = "Botany Welsh Pottery Algebra Sailing Drama Geology Latin Baking Chess Weaving Optics".split()  # noqa: SIM905
    cards = "".join(
        f'<div class="card"><h3><a href="/c/{name}.html">{name} for beginners</a></h3><p>£{20 + n}</p>'
        f"<p>Evening classes in {name} with a tutor</p></div>"
        for n, name in enumerate(subjects)
    )
    pages = {f"/c/{name}.html": html(f"<h1>{name}</h1>", name) for name in subjects}
    pages["/courses"] = html(f"<main>{cards}</main>", "Courses")
    pages["/courses?page=2"] = html(f"<main>{cards}</main><p>Page two</p>", "Courses")
    website = serve(pages)
    installation = install(site_table(website))
    installation.check()
    (offer,) = [each for each in installation.json("proposals")["proposals"] if each["kind"] == "catalog"]
    assert "[[catalog]]" in installation.run("proposals", offer["id"], "--toml").stdout
    installation.run("accept", offer["id"])
    installation.run("accept", offer["id"])
    installation.check()
    with installation.monitor.store.read() as db:
        (catalog,) = all_catalogs(db, installation.monitor.config)
    assert (catalog.name, catalog.url) == ("Courses", (website.at("courses"),))
    assert "catalog" not in [each["kind"] for each in installation.json("proposals")["proposals"]]


def test_the_list_shows_places_and_reasons_and_says_when_there_are_more(installation):
    shown = installation.run("proposals").stdout
    assert "«office@example.edu»" in shown
    assert "2 pages give this way to get in touch." in shown
    assert "And 1 more" in installation.run("proposals", "--limit", 1).stdout
