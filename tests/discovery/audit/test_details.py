from collections import defaultdict

import pytest

from constraints.findings import Quote
from discovery.audit.contradictions import PageStanding
from discovery.audit.details import detail_finding, details_of
from tests.support.pages import page

POST = "<p>Lantern Maps Inc.<br>{}<br>Fairview, CA 90210</p>"


def quote(said):
    return Quote(said.url, said.part)


def differing(*bodies):
    by_topic = defaultdict(list)
    for number, body in enumerate(bodies):
        for detail in details_of(page(body, f"/{number}")):
            by_topic[detail.topic].append(detail)
    found = (detail_finding(each, lambda _: PageStanding(False, None), quote) for each in by_topic.values())
    return [{quote.text for _, quote in finding.places} for finding in found if finding]


@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        (POST, "88 W. Juniper Ave", "410 Alder Street"),
        ("<p>Write to Northfield College, {}, Leeds LS1 4AB.</p>", "12 Mill Lane", "14 Mill Lane"),
        ("<p>Musikschule Nordfeld<br>{}<br>12345 Nordfeld</p>", "Hauptstraße 5", "Lindenweg 12"),
        ("<p>北野工業株式会社<br>〒100-0001 東京都千代田区{}</p>", "千代田1-2-3", "神田4-5-6"),
        ("<p>Dr. Helen Marsh, {} of History</p>", "Assistant Professor", "Associate Professor"),
        ("<h3>Helen Marsh</h3><p>{} of Admissions</p>", "Deputy Director", "Director"),
        ("<p>北野 花子 {}</p>", "准教授", "教授"),
    ],
)
def test_one_name_with_two_addresses_or_ranks_is_found(form, one, other):
    assert differing(form.format(one), form.format(other)) == [{one, other}]


@pytest.mark.parametrize(
    "bodies",
    [
        (POST.format("88 W. Juniper Ave."), POST.format("88 West Juniper Avenue, Suite 2")),
        (POST.format("88 Juniper Ave.") + POST.format("410 Alder Street"), POST.format("410 Alder Street")),
        (POST.format("88 Juniper Ave."), "<h2>Registered office</h2>" + POST.format("410 Alder Street")),
        (POST.format("88 Juniper Ave."), POST.format("410 Alder Street").replace("Lantern Maps", "Alder Hotel")),
        tuple(POST.format(f"{number} Alder Street") for number in (1, 2, 3)),
        ("<p>Helen Marsh, Professor</p>", "<p>Helen Marsh, Director</p>"),
        ("<p>Helen Marsh, Director of Music</p>", "<p>Helen Marsh, Deputy Director of Admissions</p>"),
        ("<p>Helen Marsh, Professor</p>", "<h2>Past speakers</h2><p>Helen Marsh, Assistant Professor</p>"),
    ],
)
def test_other_spellings_branches_posts_and_records_are_spared(bodies):
    assert differing(*bodies) == []
