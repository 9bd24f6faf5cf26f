from constraints.edited import quote_changes
from tests.support.pages import page


def test_a_new_link_target_is_quoted_with_the_old_one():
    (change,) = quote_changes(*(page(f'<a href="/">Home</a> <a href="{name}">Fees</a>') for name in ("a.pdf", "b.pdf")))
    assert (change.was, change.marked) == ("Fees a.pdf", ["b.pdf"])


def test_differences_are_whole_words_and_values():
    (change,) = quote_changes(page("<p>Pay $1,200 by Friday, please"), page("<p>Pay $1,300 by Friday"))
    assert [change.was[start:end] for start, end in change.was_marks] == ["$1,200", "please"]
    assert change.marked == ["$1,300", ""]
