import tomllib

import pytest

from monitor.operations import find
from tests.support.installation import site_table
from tests.support.site import html

PAGES = {
    "/apply": html("<p>Apply by 1 May 2027.</p><p>Room 1 may be shut.</p>"),
    "/faq": html('<p>Applications close on May 1st.</p><p><a href="https://forms.example/a?v=1">The form</a></p>'),
    "/ja": html("<p>締切は令和９年５月１日です。</p>", lang="ja"),
    "/late": html("<p>Late applications close on 15 May.</p>"),
}


@pytest.fixture
def crawled(serve, install):
    website = serve(PAGES)
    installation = install("[discovery]\nenabled = false\n" + site_table(website))
    installation.check()
    return website, installation


def test_every_spelling_is_found_and_the_places_can_be_pasted(crawled):
    website, installation = crawled
    places = installation.json("find", "2027-05-01")["places"]
    marked = {place["url"]: place["text"][slice(*place["marks"][0])] for place in places}
    assert marked == {
        website.at("/apply"): "1 May 2027",
        website.at("/faq"): "May 1st",
        website.at("/ja"): "令和９年５月１日",
    }

    output = installation.run("find", "2027-05-01").stdout
    pasted = output[output.index("places = [") :]
    assert len(tomllib.loads(pasted)["places"]) == 3
    installation.configure(
        f'{site_table(website)}[[constraint]]\nname = "a"\nkind = "equal"\ncompare = "date"\n{pasted}'
    )
    assert [stored for stored in installation.check() if stored.finding.kind != "suspect"] == []
    website.edit("/faq", "May 1st", "May 2nd")
    assert installation.check()[0].finding.kind == "violation"


def test_an_address_finds_the_links_to_it(crawled):
    places = crawled[1].json("find", "https://forms.example/a?v=1")["places"]
    assert [place["text"] for place in places] == ["The form"]


def test_results_come_in_parts(crawled):
    first = find.find(crawled[1].monitor, "May 1st", 2)
    second = find.find(crawled[1].monitor, "May 1st", 2, first.next)
    assert (len(first.quotes), len(second.quotes), second.next) == (2, 1, None)
    assert len({quote.url for quote in first.quotes + second.quotes}) == 3


def test_a_search_that_stops_early_says_so(crawled, monkeypatch):
    monkeypatch.setattr(find, "MOST_MISSED_PAGES", 0)
    assert "not all were read" in crawled[1].run("find", "close applications").stdout
    found = crawled[1].json("find", "close applications", "--all")
    assert (found["places"], found["complete"]) == ([], True)


@pytest.mark.parametrize(("text", "error"), [('"*', "at least one word"), ("a " * 400, "too long")])
def test_a_text_that_cannot_be_looked_for_is_refused(crawled, text, error):
    result = crawled[1].run("find", text)
    assert result.exit_code == 2 and error in result.stderr


def test_a_phone_number_is_found_where_only_a_link_has_it(install, serve):
    samepage = install(site_table(serve({"/a": html('<p><a href="tel:+44%2020%207946%200958">Call us</a> today.')})))
    samepage.check()
    assert [place["text"][:7] for place in samepage.json("find", "020 7946 0958")["places"]] == ["Call us"]


def test_the_command_says_that_a_date_was_read_both_ways(crawled):
    _, installation = crawled
    assert "can be read either way round" in installation.run("find", "1/5/2027").stdout
    found = installation.json("find", "01/05/2027")
    assert (len(found["places"]), "2027-01-05" in found["remark"]) == (3, True)
