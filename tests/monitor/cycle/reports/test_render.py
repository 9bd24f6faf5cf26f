import email
import email.policy
import re
from dataclasses import replace
from datetime import UTC, datetime

import jinja2
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from constraints.findings import Quote
from constraints.kinds import Kind
from monitor.cycle.reports.quotes import clip
from monitor.cycle.reports.render import equip
from monitor.cycle.reports.smtp import compose
from monitor.store.outbox import Letter
from tests.support.mailbox import text_of
from tests.support.pages import page
from tests.support.reports import COMPUTING, MAIN, OWNER, WEBMASTER, finding, html_of

WEB = '[web]\npublic_url = "https://example.edu/samepage/"'


def test_old_and_new_are_shown_with_a_link_to_the_very_text(office):
    office.find(finding())
    message = office.mail()[WEBMASTER]
    shown = page(html_of(message))
    link = MAIN + "faq#:~:text=The%20fee%20is%20%C2%A350."
    assert link in [anchor.href for anchor in shown.links] and link in text_of(message)
    assert [element.text for element in shown.select("del")] == ["£50"]
    assert "Was: Fee: «£50»" in text_of(message) and "Now: Fee: «£60»" in text_of(message)


def test_a_finding_with_one_side_has_no_empty_column(office):
    office.find(replace(finding(), current=()))
    assert not page(html_of(office.mail()[WEBMASTER])).select(".side")


def test_a_mail_needs_no_style_sheet_image_or_colour(office):
    office.find(finding())
    html = html_of(office.mail()[WEBMASTER])
    assert not re.search(r"<(img|link|script)|url\(", html)
    assert not re.search(r"<\w+ class=\"[^\"]*\"(?![^>]*style=)", html)
    assert "Changed on Fees" in page(html).text and "Still old on example.edu/faq" in page(html).text


@pytest.mark.parametrize("kind", [Kind.DRIFT, Kind.SUSPECT])
def test_text_from_pages_stays_text(office, kind):
    text = '<script>alert("&")</script> {{ 7*7 }} {0} %s\r\nBcc: other@example.org =?utf-8?q?a=0Ab?='
    found = finding(summary=text, text=text, kind=kind)
    office.read_for_the_first_time("main")
    office.find(replace(found, stale=(Quote("javascript:alert(1)", text, title=text, was=text, instead=(text,)),)))
    message = office.mail(discovered=True)[WEBMASTER]
    assert message["Bcc"] is None and (kind is Kind.SUSPECT or message["Subject"] == clip(text))
    assert "<script" not in html_of(message) and 'href="javascript' not in html_of(message)
    assert '<script>alert("&")</script> {{ 7*7 }} {0} %s' in page(html_of(message)).text


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=150).map(clip))
@example("出願の締切が変わりましたが、2ページが古いままです " * 5 + "£50")
@example("x" * 150)
def test_any_subject_and_body_survive_encoding_in_short_lines_of_ascii(subject):
    letter = Letter(subject, f".\n{subject * 30}\n", f"<p>{subject * 30}</p>\n", "<1@example.edu>")
    sent = compose(letter, "広報 <a@example.edu>", OWNER, datetime(2027, 1, 5, tzinfo=UTC)).as_bytes()
    assert sent.isascii() and max(map(len, sent.split(b"\r\n"))) <= 998 and b"\n" not in sent.replace(b"\r\n", b"")
    message = email.message_from_bytes(sent, policy=email.policy.default)
    assert message["Subject"].strip() == subject
    assert text_of(message).splitlines() == letter.text.splitlines()
    assert message["Date"] == "Tue, 05 Jan 2027 00:00:00 +0000" and message["Auto-Submitted"] == "auto-generated"


def test_five_thousand_findings_are_one_small_mail_that_counts_the_rest(open_office):
    office = open_office(tables=WEB)
    text = "検定料は一万七千円です。" * 45
    office.find(
        *(finding(f"{MAIN}{n}", key=str(n), summary=f"Fee {n}", text=text, weight=n / 5000) for n in range(5000))
    )
    message = office.mail()[WEBMASTER]
    assert len(message.as_bytes(policy=email.policy.SMTP)) < 100_000
    assert message["Subject"] == "Fee 4999 (and 4999 more)"
    listed = len(re.findall(r"Fee \d+", text_of(message)))
    assert listed >= 10 and f"and {5000 - listed} more findings" in text_of(message)


def test_a_finding_on_thousands_of_pages_is_a_small_mail_that_counts_the_rest(office):
    office.find(finding(*(f"{MAIN}{n}" for n in range(2000))))
    message = office.mail()[WEBMASTER]
    assert len(message.as_bytes()) < 100_000
    assert f"and {2000 - text_of(message).count('Still old on')} more places" in text_of(message)


@pytest.mark.parametrize(("places", "shown"), [(3, 3), (15, 1)])
def test_many_like_places_of_one_page_are_one_and_a_count(office, places, shown):
    like = [Quote(MAIN + "faq", f"Row {n:02}: £50", ((8, 11),)) for n in range(places)]
    others = [Quote(MAIN + "faq", "It costs 50 GBP", ((9, 15),)), Quote(MAIN + "visit", "Pay now: £50", ((9, 12),))]
    number = office.find(replace(finding(), stale=(*like, *others)))
    message = office.mail()[WEBMASTER]
    for text in (text_of(message), page(html_of(message)).text):
        assert text.count("Row ") == shown and "It costs" in text and "Pay now" in text
        assert ("and 14 more places like it on this page" in text) is (places == 15)
    assert len(office.installation.json("findings", number)["findings"][0]["stale"]) == places + 2


def test_links_to_the_review_pages_keep_their_prefix_and_are_the_recipients_own(open_office):
    office = open_office(tables=WEB)
    number = office.find(finding(COMPUTING))
    pattern = rf"https://example.edu/samepage/findings/{number}\?key=\S+"
    assert len({re.search(pattern, text_of(message))[0] for message in office.mail().values()}) == 2


def test_an_owner_is_given_no_link_that_needs_a_sign_in(open_office):
    office = open_office(tables=WEB)
    office.read_for_the_first_time("main", "computing")
    office.find(finding(COMPUTING))
    office.mail(discovered=True)
    office.wait("7d")
    links = {to: [link.href for link in page(html_of(digest)).links] for to, digest in office.mail().items()}
    everything = "https://example.edu/samepage/findings"
    assert everything in links[WEBMASTER] and everything not in links[OWNER]


def test_mail_speaks_japanese_when_the_config_says_so(open_office):
    office = open_office(top='language = "ja"')
    office.find(finding())
    message = office.mail()[WEBMASTER]
    assert "古いまま" in text_of(message) and '<html lang="ja">' in html_of(message)


def test_a_template_that_was_compiled_for_text_still_escapes_in_html():
    def rendered(is_html):
        environment = jinja2.Environment(loader=jinja2.DictLoader({"shared": "{{ text }}"}), autoescape=is_html)
        equip(environment, lambda: "en", lambda: UTC)
        return environment.get_template("shared").render(text="<b>")

    assert [rendered(False), rendered(True)] == ["<b>", "&lt;b&gt;"]
