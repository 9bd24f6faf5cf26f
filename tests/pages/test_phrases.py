import pytest

from pages.phrases import Phrase
from tests.support.pages import page


def found(text, body):
    return [passage.text[start:end] for passage, (start, end) in Phrase(text).find(page(body))]


@pytest.mark.parametrize(
    ("text", "body", "expected"),
    [
        ("apply by 1 may", "<p>Apply <b>by</b> May 1st!<p>Apply by 15 May", ["Apply by May 1st"]),
        ("12 Mill Road", "<p>12, MILL ROAD<p>112 Mill Road<p>12 Mill Roadhouse", ["12, MILL ROAD"]),
        ("12 Mill Street", "<p>12 Mill St., Ely<p>At 12 Mill St.<p>12 Mill Stream", ["12 Mill St.", "12 Mill St"]),
        ("280000", "<p>２８万円<p>1,280,000", ["２８万円"]),
        ("$5", "<p>5 apples for 5 USD, not $5.50", ["5 USD"]),
        ("2027", "<p>By 1 May 2027", ["2027"]),
        ("250", "<p>1,250 or 250.5", []),
        ("猫", "<p>黒猫がいる", ["猫"]),
        ("1 May", "<p><del>1 May</del> 15 May", []),
        ("office@example.edu", '<p><a href="mailto:office@example.edu">Write</a><p>post.office@example.edu', ["Write"]),
        ("https://example.edu/fees.pdf", '<p>See <a href="/fees.pdf?v=2">the fees</a>', ["the fees"]),
        ("…", "<p>Wait…", []),
    ],
)
def test_a_phrase_is_found_in_any_spelling_and_never_inside_another(text, body, expected):
    assert found(text, body) == expected
