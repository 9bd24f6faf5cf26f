import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from constraints.kinds import State
from monitor.cycle.reports.links import base_url, finding_link, sign_in_link
from monitor.demo import free_port
from monitor.web import app as server
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.review import web_table
from tests.support.site import html
from tests.support.university import deadline_constraint

PHONE = {"width": 320, "height": 640}


@pytest.fixture
def served(install, website, mailbox, cleanup):
    listen = f"127.0.0.1:{free_port()}"
    web = web_table(f"http://{listen}/review/", f'listen = "{listen}"')
    installation = install(email_table(mailbox) + web + site_table(website, extra='owners = "owner@example.edu"'))
    installation.check()
    mailbox.take()
    cleanup.enter_context(server.serve(installation.monitor, listen))
    return installation


@pytest.fixture
def page(browser, served):
    """It fails the test on a script error, or on anything that the content security policy had to stop."""
    with browser.new_context() as context:
        page, problems = context.new_page(), []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert problems == []


def press(page, role, name):
    page.get_by_role(role, name=name, exact=True).first.click()


def test_an_owner_goes_from_a_mail_to_the_finding_and_acknowledges_it(served, website, mailbox, page):
    website.edit("/admissions", "1 May", "15 May")
    served.check()
    (mail,) = (mail for mail in mailbox.take() if mail["To"] == "owner@example.edu")
    page.goto(re.search(r"http://\S+key=\S+", text_of(mail))[0])
    expect(page.locator("mark").first).to_have_text("1 May 2027")
    press(page, "button", "Acknowledge")
    expect(page.get_by_role("status")).to_have_text("Acknowledged 1 finding.")
    assert served.findings()[0].state is State.ACKNOWLEDGED


def test_a_proposal_accepted_by_keyboard_becomes_a_constraint_and_then_a_violation(served, website, page):
    page.goto(sign_in_link(served.monitor))
    press(page, "link", "Proposals")
    expect(page.get_by_label("Tick all")).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator(":focus")).to_contain_text("1 May 2027")
    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_have_text("Accepted 1 proposal.")
    press(page, "link", "Constraints")
    expect(page.locator(".badge")).to_have_text("Holds")

    website.edit("/admissions", "1 May", "15 May")
    served.check()
    page.reload()
    press(page, "link", "See the finding")
    expect(page.locator(".badge")).to_have_text("Violation")


@pytest.fixture
def names(served, website, page):
    """Opens a list of several proposals, and gives their names."""
    for number, fact in enumerate(
        ("Tuition costs £9,250 a year.", "Ring the porters on 020 7946 0142.", "Doors open at 9:30.")
    ):
        for copy in ("Visitors", "Students"):
            website.pages[f"/{copy}{number}"] = html(f"<h1>{copy} {'abc'[number]}</h1><p>{fact}</p>")
    served.check()
    page.goto(sign_in_link(served.monitor))
    page.goto(base_url(served.monitor.config) + "proposals")
    return page.locator(".row h2").all_inner_texts()


def test_proposals_are_decided_one_after_another_and_in_bulk(page, names):
    expect(page.get_by_role("button", name="Accept the ticked")).to_be_disabled()
    page.keyboard.type("jjr")
    expect(page.locator(".row:focus h2")).to_have_text(names[2])
    page.get_by_label("Tick all").check()
    page.keyboard.press("a")
    expect(page.get_by_role("status")).to_have_text(f"Accepted {len(names) - 1} proposals.")


def test_places_ticked_in_a_search_become_a_constraint(served, website, page):
    page.goto(sign_in_link(served.monitor))
    press(page, "link", "Search")
    page.get_by_role("searchbox").fill("May 1st")
    page.keyboard.press("Enter")
    for title in ("Admissions", "Questions"):
        page.get_by_role("checkbox", name=title).check()
    page.get_by_label("Name of the constraint").fill("Deadline")
    press(page, "button", "Make a constraint")
    expect(page.locator(".row")).to_contain_text(re.compile(r"Deadline\s+Holds\s+Same date"))
    website.edit("/faq", "1 May", "2 May")
    assert "violation" in [stored.finding.kind for stored in served.check()]


def test_keys_act_on_the_ticked_rows_and_not_on_the_one_in_focus(page, names):
    page.keyboard.type("jxjr")
    expect(page.locator(".row h2")).to_have_text(names[1:])
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()


def test_ticks_are_kept_across_the_parts_of_a_search(served, website, page):
    for number in range(30):
        website.pages[f"/room{number:02}"] = html(f"<p>Room {number} costs £75.</p>", f"Room {number}")
    served.check()
    page.goto(sign_in_link(served.monitor))
    page.goto(base_url(served.monitor.config) + "search?q=£75")
    page.locator(".row input").first.check()
    press(page, "button", "Next")
    expect(page.locator(".row input:checked")).to_have_count(1)
    page.locator(".row input").first.check()
    press(page, "button", "Previous")
    expect(page.locator(".row input").first).to_be_checked()
    press(page, "button", "Make a constraint")
    expect(page.locator(".row q")).to_have_count(2)


def test_every_page_passes_axe_in_light_and_dark_and_fits_a_phone(served, website, page):
    courses = {
        f"/course{n}": (f"Course {name}", f"£{n + 1}40") for n, name in enumerate(("Latin", "Welsh", "Pottery", "Law"))
    }
    website.pages |= {path: html(f"<h1>{name}</h1><p>{price}</p>", name) for path, (name, price) in courses.items()}
    items = (f'<li><a href="{path}">{name}</a> <b>{price}</b></li>' for path, (name, price) in courses.items())
    website.pages["/courses"] = html(f"<ul>{''.join(items)}</ul>")
    catalog = f'[[catalog]]\nname = "Courses"\nurl = "{website.at("/courses")}"\n'
    served.configure(served.path.read_text() + catalog + deadline_constraint(website, "/faq", "/computing"))
    served.check()
    website.edit("/admissions", "1 May", "15 May")
    website.pages["/course0"] = lambda request: request.reply(403)
    finding_id, base = served.check()[0].id, base_url(served.monitor.config)
    expired = finding_link(served.monitor, finding_id, "owner@example.edu")
    served.wait("14d")
    paths = (
        *("findings", f"findings/{finding_id}", f"findings/{finding_id}/repair", "proposals", "constraints"),
        *("search?q=1+May", f"page?url={website.at('admissions')}", "failed?site=site", "catalogs"),
        *("catalogs/records?catalog=Courses", "catalogs/records/1"),
    )
    for address in (base, expired, sign_in_link(served.monitor), *(base + path for path in paths)):
        page.emulate_media(color_scheme="light")
        page.set_viewport_size({"width": 1200, "height": 800})
        assert page.goto(address).ok or address in (base, expired), address
        light = Axe().run(page)
        assert light.violations_count == 0, light.generate_report()
        page.emulate_media(color_scheme="dark")
        page.set_viewport_size(PHONE)
        dark = page.evaluate("axe.run({runOnly: ['color-contrast', 'scrollable-region-focusable']})")
        assert dark["violations"] == [], address
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address
