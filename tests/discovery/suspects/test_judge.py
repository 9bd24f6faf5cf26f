from collections import defaultdict

import pytest

from discovery.suspects.contests import Claimant, contests
from discovery.suspects.judge import judge
from discovery.suspects.keys import claims_of
from tests.support.pages import page

FOOTER = "<p>Welcome</p><footer><p>Example College | Tel: 020 7946 {}</p></footer>"
FEE = "The tuition fee for home students is {} a year."


def suspects(markups, authorities=()):
    """`markups` is by path, and a path's first letter is its site."""
    claims = {parsed.url: claims_of(parsed) for parsed in (page(markup, path) for path, markup in markups.items())}
    by_shape = defaultdict(list)
    for url, found in claims.items():
        for shape, claim in found.items():
            by_shape[shape].append(Claimant(claim.variant, url, url.split("/")[3][0]))
    every = [contest for shape, rows in by_shape.items() for contest in contests(shape, rows, authorities)]
    found = filter(None, (judge(each, lambda url, each=each: claims[url][each.shape]) for each in every))
    return [
        [(quote.url.removeprefix("https://example.edu"), *quote.marked, *quote.instead) for quote in finding.stale]
        for finding in sorted(found, key=lambda finding: -finding.weight)
    ]


def many(markup, count=8, prefix="/a"):
    return {f"{prefix}{number}": markup for number in range(count)}


def test_one_footer_in_forty_with_another_number_is_a_suspect():
    found = suspects(many(FOOTER.format("0101"), 39) | {"/about": FOOTER.format("0110")})
    assert found == [[("/about", "020 7946 0110", "020 7946 0101")]]


def test_a_sentence_matches_through_small_changes_of_wording_and_ranks_below_a_footer():
    pages = many(FOOTER.format("0101"), 20) | {"/about": FOOTER.format("0110")}
    pages |= {
        "/afees": f"<p>{FEE.format('£9,500')}</p>",
        "/afaq": "<li>Our tuition fee for home students is £9,250 per year.</li>",
    }
    assert [places[0][:2] for places in suspects(pages)] == [("/about", "020 7946 0110"), ("/afaq", "£9,250")]


def test_a_cell_is_compared_by_its_label():
    table = "<h2>Key dates</h2><table><tr><td>Full paper deadline</td><td>9 June 2027</td></tr></table>"
    line = "<h3>Key dates</h3><p>Full paper deadline: 2 June 2027</p>"
    assert suspects({"/adates": table, "/acall": line}) == [[("/acall", "2 June 2027", "9 June 2027")]]


@pytest.mark.parametrize(("subject", "expected"), [("undergraduate applications", 1), ("this application", 0)])
def test_in_like_markup_a_sentence_is_compared_if_it_names_its_subject(subject, expected):
    pages = {
        "/astudy": f"<h1>Admissions</h1><p>The final deadline for {subject} is 15 May 2027.</p>",
        "/afaq": f"<h1>Questions</h1><p>The final deadline for {subject} is 1 May 2027.</p>",
    }
    assert suspects(pages) == [[("/afaq", "1 May 2027", "15 May 2027")]] * expected


def test_between_sites_an_authority_is_right():
    pages = {"/afees": f"<p>{FEE.format('£9,250')}</p>", "/bstudy": f"<li>{FEE.format('£9,500')}</li>"}
    assert suspects(pages, authorities={"a"}) == [[("/bstudy", "£9,500", "£9,250")]]


@pytest.mark.parametrize(
    "pages",
    [
        pytest.param(
            many(f"<p>{FEE.format('£9,250')}</p>") | {"/ax": f"<p>{FEE.format('9250 GBP')}</p>"}, id="spelling"
        ),
        pytest.param(many("<p>Price: $20</p>", 30) | {"/ax": "<p>Price: $25</p>"}, id="field of a template"),
        pytest.param({f"/a{n}": f"<p>This lamp is made by hand and costs ${n}0.</p>" for n in range(9)}, id="products"),
        pytest.param(
            many(f"<p>{FEE.format('£9,250')}</p>") | {"/ax": f"<li>{FEE.format('£1')}<li>{FEE.format('£2')}"}, id="rows"
        ),
        pytest.param(many(FOOTER.format("0101")) | many(FOOTER.format("0202"), 2, "/b"), id="another site’s footer"),
        pytest.param(many(FOOTER.format("0101")) | many(FOOTER.format("0202"), 2, "/art/"), id="a section’s footer"),
        pytest.param(many(FOOTER.format("0101")) | {"/a/news/opening": FOOTER.format("0202")}, id="news"),
        pytest.param(many(FOOTER.format("0101")) | {"/a/2019/": FOOTER.format("0202")}, id="past year"),
        pytest.param(many(FOOTER.format("0101")) | {"/ax": "<footer>Tel: <s>020 7946 0202</s></footer>"}, id="struck"),
        pytest.param(
            many("<footer>This page was last updated on 3 May 2026</footer>")
            | {"/ax": "<footer>This page was last updated on 9 May 2026</footer>"},
            id="volatile",
        ),
    ],
)
def test_what_differs_on_purpose_is_no_suspect(pages):
    assert suspects(pages) == []
