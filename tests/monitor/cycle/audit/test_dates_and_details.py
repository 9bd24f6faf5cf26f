import pytest

import samepage
from tests.support.installation import site_table
from tests.support.site import html

ADDRESS = "<address>Lantern Maps Inc.<br>{}<br>Fairview, CA 90210</address>"
PROSE = "We draw open maps for walkers, with every path, stile, spring and shelter that our members have surveyed."
USUAL = ADDRESS.format("88 W. Juniper Ave.")
FAULTS = {
    "weekdays": "<p>The fair is on Thursday, 12 May 2027.</p>",
    "expired": "<p>Applications are now open. Apply by 15 March 2022.</p>",
    "details": ADDRESS.format("410 Alder Street"),
}


@pytest.fixture
def website(serve):
    return serve(
        {
            "/contact": html(USUAL),
            "/terms": html(f"<p>Write to us.</p>{USUAL}"),
            "/page": html(f"<p>Hello</p><div>{PROSE}</div>"),
        }
    )


@pytest.mark.parametrize(("switch", "fault"), FAULTS.items())
def test_a_fault_is_found_can_be_switched_off_and_resolves(website, install, switch, fault):
    installation = install(site_table(website))
    assert installation.check() == []
    website.edit("/page", "</p>", f"</p>{fault}")
    assert [each.finding.stale_urls for each in installation.check()] == [{website.at("/page")}]
    installation.configure(site_table(website) + f"[audit]\n{switch} = false")
    assert installation.check() == []
    installation.configure(site_table(website))
    assert len(installation.check()) == 1
    website.edit("/page", fault, "")
    assert installation.check() == []


@pytest.mark.parametrize("fault", ["<p>Apply by 15 March 2022.</p>", FAULTS["details"]])
def test_diff_reports_a_fault_only_if_the_new_build_brought_it(tmp_path, fault):
    for build, body in (("a", ""), ("b", fault), ("c", f"<p>Welcome.</p>{fault}")):
        (tmp_path / build).mkdir()
        (tmp_path / build / "contact.html").write_text(html(USUAL))
        (tmp_path / build / "page.html").write_text(html(f"<h1>Page</h1>{body}"))
    assert len(samepage.diff(tmp_path / "a", tmp_path / "b").findings) == 1
    assert samepage.diff(tmp_path / "b", tmp_path / "c").findings == []


def test_a_page_expires_without_changing(website, install):
    website.edit("/page", "Hello", "Apply by 1 February 2027.")
    installation = install(site_table(website))
    assert installation.check() == []
    installation.wait("80d")
    assert installation.check() == []
    installation.wait("10d")
    assert [each.finding.kind for each in installation.check()] == ["expired"]


def test_one_banner_on_many_pages_is_one_finding_and_an_archive_is_no_part_of_it(serve, install):
    website = serve({f"/{name}": html(f"<h1>{name}</h1>{FAULTS['expired']}") for name in ("art", "law", "old")})
    (stored,) = install(site_table(website, extra='archive = ["/old"]')).check()
    assert str(stored.finding.summary) == "2 pages still present “15 March 2022” as open or coming"


def test_a_post_expires_only_if_the_config_calls_it_current(serve, install):
    website = serve({"/news/call": html(f"<h1>Call</h1><div>3 January 2022</div><h2>How</h2>{FAULTS['expired']}")})
    assert install(site_table(website)).check() == []
    assert len(install(site_table(website, extra='current = ["/news/call"]')).check()) == 1
