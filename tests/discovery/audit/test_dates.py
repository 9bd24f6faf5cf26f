from datetime import date

import pytest

from discovery.audit.expired import offers_in
from discovery.audit.weekdays import wrong_weekdays
from pages.statement_table import StatementTable
from pages.statements import statements_of
from tests.support.pages import page

TODAY = date(2027, 1, 5)


def table(body, **options):
    return StatementTable.of(statements_of(page(f"<p>{body}</p>", **options)))


def expired(body, site_title="Northfield College", **options):
    return [offer for offer in offers_in(table(body, **options), site_title) if offer.expires <= TODAY]


@pytest.mark.parametrize(
    "text",
    [
        "Thursday, May 12, 2027",
        "12 May 2027 (Thursday)",
        "2027年5月12日（木）",
        "Donnerstag, 12. Mai 2027",
        "The fair opens on 10 May 2027.</p><p>Dinner: Thursday, May 12th",
    ],
)
def test_a_weekday_that_does_not_fit_is_found(text):
    assert [(each.day, each.said) for each in wrong_weekdays(table(text), TODAY)] == [(date(2027, 5, 12), 3)]


@pytest.mark.parametrize(
    "text",
    [
        "Wednesday, May 12, 2027",
        "Thursday, May 12th",
        "Monday-Friday, 10-14 May 2027",
        "Every Thursday, 1 May 2027 to 30 June 2027",
        "10 May 2027 Monday 11 May 2027 Tuesday",
        "Sunday 12/05/2027",
        "Thursday, 12 May 2015",
        "The fair opens on 10 May 2027.</p><p>In 2022: Thursday, May 12th",
        "<s>Thursday, May 12, 2027</s>",
    ],
)
def test_a_weekday_that_may_be_right_or_no_longer_matters_is_spared(text):
    assert list(wrong_weekdays(table(text), TODAY)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Applications are now open. Apply by 15 March 2022.",
        "Application deadline: 15 March 2022",
        "Our next open day is on 5 June 2024.",
        "The concert will be held on 5 June 2024.",
        "</p><h2>Upcoming events</h2><p>5 June 2024: Summer concert",
        "These prices are valid until 31 December 2023.",
        "</p><h2>Fees 2023/24</h2><p>Adults pay £40.",
        "Jetzt anmelden bis 15. März 2022",
        "参加者を募集中です。申込期限は2022年3月15日です。",
    ],
)
def test_what_is_offered_and_long_past_has_expired(text):
    assert len(expired(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "The school opened on 3 September 2012.",
        "The concert was held on 5 June 2024.",
        "Apply by 15 December 2026.",
        "Apply by 15 March 2022. Applications are closed.",
        "Apply by 15 March 2022 for a course that ends on 1 July 2027.",
        "Bookings are open from 1 March 2022.",
        "Registration is now closed. We look forward to seeing all who have a place.</p><p>Apply by 1 May 2022.",
        "</p><h2>News</h2><p>She has won a prize. The ceremony will be held on 5 June 2024.",
        "Homework is due on 15 March 2022.",
        "</p><h2>Past events</h2><p>Join us on 5 June 2024!",
        "</p><h2>Fees 2026</h2><p>Adults pay £40.",
        "</p><h2>Fees 2023</h2><p>Adults pay £40.</p><h2>Fees 2027</h2><p>Adults pay £50.",
        "2022年3月15日に説明会を開催しました。",
    ],
)
def test_a_report_of_the_past_or_an_offer_that_may_stand_has_not(text):
    assert expired(text) == []


@pytest.mark.parametrize(
    "options",
    [{"site_title": "MapCon 2022"}, {"site_title": "12th Map Congress"}, {"path": "/2022/a"}, {"path": "/tag/maps/"}],
)
def test_one_edition_or_a_list_of_posts_is_a_record(options):
    assert expired("Register by 15 March 2022.", **options) == []
