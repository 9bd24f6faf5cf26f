"""Shows a report in Chromium, without the styles that some mail programs ignore."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.reports import MAIN, WEBMASTER, finding, html_of

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@pytest.fixture
def show(open_office):
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("These tests need Chromium on PATH.")
    office = open_office(tables='[web]\npublic_url = "https://example.edu/"')
    office.find(finding(MAIN + "a" * 110, text="The fee is £50. " * 20))
    html = re.sub(r"<style>.*?</style>", "", html_of(office.mail()[WEBMASTER]), flags=re.S)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()

        def boxes(width, ignored, *selectors):
            tab.set_viewport_size({"width": width, "height": 800})
            tab.set_content(re.sub(ignored, "", html) if ignored else html)
            assert tab.evaluate("document.documentElement.scrollWidth") == width
            return [each.bounding_box() for selector in selectors for each in tab.locator(selector).all()]

        yield boxes


@pytest.mark.parametrize(("width", "side_by_side"), [(1600, True), (320, False)])
def test_old_and_new_stand_side_by_side_where_there_is_room(show, width, side_by_side):
    new, old = show(width, None, ".quote")
    assert (old["x"] > new["x"] + new["width"]) is side_by_side


def test_a_report_keeps_its_width_and_margins_in_classic_outlook(show):
    ignored = r"max-width:[^;\"]*|display:inline-block|box-sizing:[^;\"]*"
    card, new, old, button = show(1600, ignored, ".card", ".quote", ".button")
    assert card["width"] <= 680 and new["x"] == old["x"] == button["x"] > card["x"] + 20
    assert old["y"] > new["y"] + new["height"] and old["x"] + old["width"] < card["x"] + card["width"]
