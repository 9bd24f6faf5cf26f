import pytest

from pages.document import Document
from pages.page import Page
from pages.statements import statements_of


@pytest.mark.parametrize(
    ("other", "force"),
    [("sale-price", "superseded"), ("early-price", "current"), ("price price--member", "current")],
)
def test_a_regular_price_is_replaced_by_a_sale_price_but_not_by_one_for_some_only(other, force):
    row = f'<div class="members-area"><div class="{other}">£40</div><div class="regular-price">£60</div></div>'
    page = Page(Document("http://example.edu/", row.encode()))
    assert {each.part: each.force for each in statements_of(page)} == {"£40": "current", "£60": force}
