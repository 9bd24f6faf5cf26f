import pytest

from discovery.values import subject_of
from pages.statements import statements_of
from tests.support.pages import page


@pytest.mark.parametrize(
    ("body", "subject"),
    [
        ("<h2>Diary</h2><div><p>1 May 2027</p><p>Harvest supper</p></div>", "Harvest supper"),
        ("<h2>Rates</h2><p>Evening tuition is £30</p>", "Evening tuition is …"),
        ("<h1>Rowing</h1><h2>When do we meet?</h2><p>From 18:30</p>", "Rowing"),
        ("<p>Choir practice runs from 17:30 to 19:30</p>", "Choir practice runs from …"),
    ],
    ids=["its card", "words that say enough", "no question", "the end of a range"],
)
def test_a_value_with_no_label_is_named_by_what_it_is_about(body, subject):
    assert subject_of(statements_of(page(body))[-1:]) == subject
