import pytest
from hypothesis import given
from hypothesis import strategies as st
from w3lib.url import canonicalize_url

from pages.actions import acts
from pages.urls import normalise, resolve

paths = st.lists(st.sampled_from(["a", "B.html", "/", "../", "./", "..", "~", "-", "?q"]), max_size=6).map("".join)


@pytest.mark.parametrize(
    "url",
    [
        "HTTPS://Example.EDU:443/a/../fees?b=2&a=1#top",
        "https://user:secret@example.edu/%66ees?utm_source=x&a=1&b=2",
        "https://example.edu/fees;jsessionid=A1?a=1&PHPSESSID=9&b=2",
    ],
)
def test_spellings_of_an_address_are_one(url):
    assert normalise(url) == "https://example.edu/fees?a=1&b=2"


@given(paths)
def test_normalising_agrees_with_the_library(path):
    assert normalise(f"http://example.edu/{path}") == canonicalize_url(f"http://example.edu/{path}")


@pytest.mark.parametrize(
    ("query", "kept"),
    [("session_id=1", True), (f"sessionid={'5f' * 12}", True), (f"session_id={'5f' * 16}", False), ("CFID=1", False)],
)
def test_a_session_is_noise_only_where_it_is_a_token(query, kept):
    assert normalise(f"https://example.edu/talk?{query}") == "https://example.edu/talk" + kept * f"?{query}"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("a//b.html", "http://example.edu/x//y/a//b.html"),
        ("../../c?q=%2c#top", "http://example.edu/x/c?q=%2c"),
        ("HTTPS://Example.EDU/A", "https://example.edu/A"),
        (" \\fees\n.html ", "http://example.edu/fees.html"),
        ("//straße.example/学", "http://xn--strae-oqa.example/%E5%AD%A6"),
    ],
)
def test_a_link_leads_where_it_does_in_a_browser(href, url):
    assert resolve("http://example.edu/x//y/z", href) == url


@pytest.mark.parametrize(
    ("encoding", "query"),
    [("cp932", "%8Aw%94%EF"), ("cp1252", "%26%2323398%3B%26%2336027%3B"), ("utf-16-le", "%E5%AD%A6%E8%B2%BB")],
)
def test_a_query_is_in_the_encoding_of_its_page_and_a_path_never(encoding, query):
    assert resolve("http://example.edu/", "学?q=学費", encoding) == f"http://example.edu/%E5%AD%A6?q={query}"


@pytest.mark.parametrize("href", ["mailto:a@example.edu", "javascript:go()", "http://[", "ftp://example.edu/"])
def test_only_web_addresses_resolve(href):
    assert resolve("https://example.edu/", href) is None


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("/shop/?add_to_wishlist=3", ""),
        ("/index.php?route=checkout/cart/add", ""),
        ("/wp-login.php?action=logout", ""),
        ("/users/sign_out", ""),
        ("/posts/3/delete", ""),
        ("/basket/add.php", ""),
        ("/b?id=3", "Add to basket"),
        ("/abmelden", ""),
        ("/compte/d%C3%A9connexion", ""),
        ("/b?id=3", "Wish list"),
        ("/konto/7", "Abmelden"),
        ("https://example.edu/en-gb/checkout/", ""),
        ("/giftshop/checkout.php", ""),
        ("/books/wishlist/add", ""),
        ("/c/3", "カートに入れる"),
    ],
)
def test_a_link_that_acts_is_known_by_its_address_or_label(url, label):
    assert acts(url, label)


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("/sql-delete.html", "DELETE"),
        ("/docs/git-checkout", ""),
        ("/blog/outreach", ""),
        ("https://example.edu/library/checkout", "Checkout"),
        ("/library/wishlist/", ""),
        ("/services/trash/", "Trash"),
        ("/api/delete/examples.html", ""),
        ("/service/hund-abmelden", "Hund abmelden"),
        ("/index.php?action=address", ""),
        ("/products/shopping-cart-cover", "Cart cover"),
        ("/search?q=delete", ""),
    ],
)
def test_a_page_about_an_action_is_a_page(url, label):
    assert not acts(url, label)
