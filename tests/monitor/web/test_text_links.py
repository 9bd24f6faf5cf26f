"""What Chromium highlights when it follows the link of a quote."""

from base64 import b64encode

import pytest

from constraints.findings import quote
from monitor.cycle.reports.quotes import text_link
from pages.document import Document
from pages.page import Page
from tests.support.site import html

STYLE = """<style>
  ::target-text { background: #f0f; color: #f0f }
  .gone { display: none }
  .flex { display: flex; gap: 1em }
  img, svg { width: 1em; height: 1em }
</style>"""
# No script can ask what is highlighted, so this reads the colour of each character from a screenshot.
HIGHLIGHTED = """async (png) => {
  const bytes = Uint8Array.from(atob(png), (character) => character.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  canvas.drawImage(picture, 0, 0);
  const found = { inside: "", outside: "" };
  const nodes = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  for (let node; (node = nodes.nextNode()); ) {
    for (let at = 0; at < node.length && !node.parentElement.closest("rt"); at++) {
      range.setStart(node, at);
      range.setEnd(node, at + 1);
      const { x, y, width, height } = range.getBoundingClientRect();
      const [red, green, blue] = canvas.getImageData(x + width / 2, y + height / 2, 1, 1).data;
      if (width && red > 250 && green < 5 && blue > 250 && node.data[at].trim())
        found[node.parentElement.closest("#spot") ? "inside" : "outside"] += node.data[at];
    }
  }
  return found;
}"""
ICON = '<svg viewBox="0 0 2 2"><title>Phone</title><circle r="1"/></svg>'
PICTURE = '<img src="/none.png" alt="">'
JAPANESE = (
    "本学の大学院に出願を希望する外国人留学生は所定の期日までに必要な書類をすべて揃えたうえで検定料{}を指定の口座に"
    "振り込んでから入試課の窓口まで持参するか書留郵便で送付してくださいますようお願いいたします。"
)

# For each: the markup, the text that is marked (the last of its kind in #spot), and what must be highlighted there.
CASES = {
    "a value twice in a sentence": ("<p id=spot>Members pay £75 and guests pay £75 too.</p>", "£75", "£75"),
    "a sentence twice": ("<h2>Law</h2><p>Fee: £75</p><h2>Art</h2><p id=spot>Fee: £75</p>", "£75", "Fee:£75"),
    "a value in another case": ("<p>FREE</p><p>Entry</p><p id=spot>Free</p>", None, "Free"),
    "a cell": ("<table><tr><th>Fee<td>£75<tr><th>Locker<td id=spot>£75</table>", "£75", "£75"),
    "a cell between like cells": (
        "<table><tr><th>Law<td>£75<td>£75<td>£75<tr id=spot><th>Art<td>£75<td>£75<td>£75<tr><th>Law</table>",
        "£75",
        "£75",
    ),
    "a cell after a hidden one": (
        "<table><tr><th>Fee<td hidden>7<td>£75<tr><th>Locker<td hidden>8<td id=spot>£75</table>",
        "£75",
        "£75",
    ),
    "a dd": ("<dl><dt>Opens<dd>1 May<dt>Closes<dd id=spot>1 May</dl>", "1 May", "1May"),
    "a heading that is the title": ("<h1 id=spot>Page</h1><p>Page</p>", None, "Page"),
    "an icon in the mark": (f"<p id=spot>Ring 020 {ICON} 7946 0142 today</p>", "020 7946 0142", "02079460142"),
    "a picture in the passage": (f"<p id=spot>Ring {PICTURE} the porters</p>", None, "Ringtheporters"),
    "an icon before a repeated value": (f"<p>Fax {ICON} 0142</p><p id=spot>Ring {ICON} 0142</p>", "0142", "0142"),
    "a picture before a repeated value": (
        f"<p>Fax {PICTURE} 0142</p><p id=spot>Ring {PICTURE} 0142</p>",
        "0142",
        "0142",
    ),
    "a hidden span": ("<p id=spot>Closes <span hidden>soon</span> on 1 May</p>", None, "Closeson1May"),
    "an invisible span": ("<p id=spot>Due <span style='visibility:hidden'>x</span> today</p>", None, "Duetoday"),
    "a span that a style sheet hides": ("<p id=spot>Fee <i class=gone>net</i> is £75 a term</p>", "£75", "£75"),
    "such a span in the passage": ("<p id=spot>The fee <i class=gone>net</i> is £75</p>", None, "Thefeeis£75"),
    "ruby": (
        "<p id=spot><ruby>締切<rp>(<rt>しめきり<rp>)</ruby>は<ruby>五月<rt>ごがつ</ruby>です。</p>",
        None,
        "締切は五月です。",
    ),
    "ruby before a repeated value": (
        "<p><ruby>開始<rt>かいし</ruby>5月1日</p><p id=spot><ruby>締切<rt>しめきり</ruby>5月1日</p>",
        "5月1日",
        "締切5月1日",
    ),
    "touching spans": ("<p id=spot><span>Monday</span><span>9am</span></p>", None, "Monday9am"),
    "touching spans set apart": ("<p id=spot class=flex><span>Monday</span><span>9am</span></p>", None, "Monday9am"),
    "one of two touching spans": (
        "<p><span>Monday</span><span>9am</span></p><p id=spot><span>Friday</span><span>9am</span></p>",
        "9am",
        "9am",
    ),
    "touching links": (
        "<p><a href=a>Home</a><a href=b>About</a><a href=c id=spot>Fees</a><a href=d>Maps</a><a href=e>News</a></p>",
        None,
        "Fees",
    ),
    "a word with a tag in it": (
        "<p id=spot><b>A</b>pply before the end of Ma<i>y</i></p>",
        None,
        "ApplybeforetheendofMay",
    ),
    "a Japanese word with a tag in it": ("<p>入<b id=spot>学</b>式の案内</p>", None, "学"),
    "a mark within a word": ("<p id=spot>Go to room B12a now</p>", "12", "12"),
    "long Japanese": (f"<p id=spot>{JAPANESE.format('三万円')}</p>", None, JAPANESE.format("三万円")),
    "a value in long Japanese": (f"<p id=spot>{JAPANESE.format('30,000円')}</p>", "30,000円", "30,000円"),
    "a passage that ends as it goes on": (
        "<p id=spot>Yes <b>or no</b> and then once more <b>or no</b></p><p>The end</p>",
        None,
        "Yesornoandthenoncemoreorno",
    ),
    "reserved signs": ("<p id=spot>Q&amp;A, 2027-05-01 - 100%</p>", "2027-05-01", "2027-05-01"),
}


@pytest.fixture(scope="module")
def tab(browser):
    with browser.new_context(viewport={"width": 800, "height": 400}) as context:
        yield context.new_page()


@pytest.fixture
def highlighted(tab, serve):
    """Quotes the element #spot with the marks that a function gives for its text, and follows the link."""

    def follow(body, marks_in):
        website = serve({"/page": html(STYLE + body)})
        (spot,) = Page(Document(website.at("page"), website.pages["/page"].encode())).select("#spot")
        tab.goto(text_link(quote(spot, marks_in(spot.text))))
        tab.wait_for_selector(":target", state="attached", timeout=5000)
        tab.evaluate("new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))")
        return tab.evaluate(HIGHLIGHTED, b64encode(tab.screenshot()).decode())

    return follow


@pytest.mark.parametrize(("body", "marked", "expected"), CASES.values(), ids=CASES)
def test_the_link_highlights_the_very_place(highlighted, body, marked, expected):
    found = highlighted(body, lambda text: [(at := text.rindex(marked), at + len(marked))] if marked else [])
    assert found == {"inside": expected, "outside": ""}


def test_the_link_highlights_the_second_of_two_values_in_a_sentence(highlighted, tab):
    highlighted("<p id=spot>Members pay £75 and <b>guests pay £75 too.</b></p>", lambda text: [(31, 34)])
    assert tab.locator("b:target").count() == 1


def test_a_cell_with_like_neighbours_is_highlighted_from_its_row_s_header(highlighted):
    rows = "<tr><th>Law<td>£75<td>£75<td>£75<tr id=spot><th>Art<td>£75<td>£75<td>£75"
    found = highlighted(f"<table>{rows}</table>", lambda text: [(8, 11)])
    assert found == {"inside": "£75£75", "outside": ""}


@pytest.mark.parametrize(
    "body",
    [
        "<ul><li>Botany<li>Drama</ul><ul id=spot><li>Algebra<li>Botany<li>Drama</ul>",
        "<p>Botany</p><table id=spot><tr><td>Algebra<tr><td>Botany<tr><td>Drama</table>",
    ],
)
def test_the_link_for_a_missing_item_or_row_highlights_the_one_before_the_gap(highlighted, body):
    assert highlighted(body, lambda text: [(14, 14)]) == {"inside": "Botany", "outside": ""}
