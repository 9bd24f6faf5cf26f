from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st
from w3lib.url import canonicalize_url

from pages.actions import acts
from pages.urls import link_key, normalise, resolve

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


@given(paths, paths)
def test_resolving_agrees_with_the_library(path, href):
    assert resolve(base := f"http://example.edu/{path}", href) == urljoin(base, href)


@pytest.mark.parametrize("href", ["mailto:a@example.edu", "javascript:go()", "http://[", "ftp://example.edu/"])
def test_only_web_addresses_resolve(href):
    assert resolve("https://example.edu/", href) is None


def test_a_link_is_found_under_its_other_spellings():
    assert link_key("http://www.example.edu/a/?v=2#b") == link_key("https://example.edu/a")
    assert link_key("https://example.edu/a") != link_key("https://example.edu/b")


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
        ("/index.php?action=address", ""),
        ("/products/shopping-cart-cover", "Cart cover"),
        ("/search?q=delete", ""),
    ],
)
def test_a_page_about_an_action_is_a_page(url, label):
    assert not acts(url, label)
