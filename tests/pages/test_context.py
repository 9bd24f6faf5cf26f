import pytest

from pages.context import context_of, in_frame
from tests.support.pages import page


def test_a_cell_has_its_row_column_and_heading():
    table = "<h2>Fees</h2><table><thead><tr><th>Who<th>Early<tbody><tr><td>Adult<td>$20</table>"
    assert (context := context_of(page(table).passages[-1])).label == "Adult"
    assert (context.row, context.column, context.heading) == ("Adult", "Early", "Fees")


@pytest.mark.parametrize("body", ["<dl><dt>Fee:<dd>$20</dl>", "<p>Fee:<br>$20"])
def test_a_term_or_a_line_with_a_colon_labels_what_follows(body):
    assert context_of(page(body).passages[-1]).label == "Fee:"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<footer><p>Text</footer>", True),
        ('<div id="footer"><p>Text</div>', True),
        ("<article><footer><p>Text</footer></article>", False),
        ('<div class="card-footer"><p>Text</div>', False),
    ],
)
def test_the_frame_is_what_surrounds_the_content(body, expected):
    assert in_frame(page(body).passages[-1]) is expected


def test_a_row_that_spans_a_table_is_the_heading_of_the_rows_below_it():
    rows = "".join(f"<tr><td colspan=2>{name}<tr><td>Entry<td>$20" for name in ("Juniors", "Seniors"))
    context = context_of(page(f"<h2>Fees</h2><table>{rows}</table>").passages[-1])
    assert (context.label, context.heading, context.section) == ("Entry", "Seniors", "Fees")


def test_the_lines_of_two_cells_label_each_other_line_by_line():
    passages = page("<table><tr><td>Entry<br>Result<td>1 May<br>8 May</table>").passages
    assert [context_of(line).label for line in passages[-2:]] == ["Entry", "Result"]


def test_a_line_with_a_value_of_the_same_kind_does_not_name_its_neighbour():
    assert context_of(page("<p>Supper at 18:00<br>19:30").passages[-1]).companion == ""
    assert context_of(page("<p>Supper<br>19:30").passages[-1]).companion == "Supper"
