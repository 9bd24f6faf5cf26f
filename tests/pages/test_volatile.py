import pytest

from pages.force import is_volatile
from tests.support.pages import page


@pytest.mark.parametrize(
    "body",
    [
        "<p>Last updated: 3 May 2027",
        "<p>Zuletzt aktualisiert am 3. Mai 2027",
        "<p>最終更新日：2027年5月3日",
        "<dl><dt>Last modified<dd>3 May 2027</dl>",
        "<p>You are visitor number 10442",
        "<p>1,204 views",
        "<p>Posted 3 hours ago",
        "<p>It is 14:03:27",
        "<p>© 2027 Fen College",
        "<p>Only 4 days left",
        "<p>See Table 12",
        "<div><h3>Featured product</h3><p>Blue mug $20</div>",
        '<div class="related-products"><p>Blue mug $20</div>',
    ],
)
def test_text_that_changes_by_itself_is_known_by_its_label_or_form(body):
    assert is_volatile(page(body).passages[-1])


@pytest.mark.parametrize(
    "body",
    [
        "<p>Updated deadline: 3 May 2027",
        "<p>Submit by 23:59:59 on 3 May",
        "<p>1. Mai 2027",
        "<p>The course takes 12 weeks",
        "<p>開始の10分前までにお越しください",
    ],
)
def test_facts_are_not_volatile(body):
    assert not is_volatile(page(body).passages[-1])


def test_a_fact_beside_a_stamp_is_not_volatile():
    passage = page("<p>© 2027 Fen College | Tel 01632 960123").passages[-1]
    assert [is_volatile(passage, (value.start, value.end)) for value in passage.values] == [True, False]
