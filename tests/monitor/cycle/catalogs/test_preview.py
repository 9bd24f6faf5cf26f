import json

import pytest
from click.testing import CliRunner

from monitor.cli import main
from tests.support.site import html

CARD = '<li><a href="/p/{n}">Mug {n}</a> <b>${n}.50</b> <a href="/?add-to-cart={n}">Add to cart</a></li>'


def segment(*arguments):
    return CliRunner().invoke(main, ["segment", *arguments], catch_exceptions=False)


@pytest.fixture
def shop(serve):
    return serve({"/list": html("<ul>" + "".join(CARD.format(n=n) for n in range(1, 201)) + "</ul>")})


def test_a_long_list_is_segmented_with_a_few_requests_and_none_that_acts(shop):
    records = json.loads(segment(shop.at("/list"), "--json").stdout)["records"]
    assert len(records) == 200
    first = {"detail": shop.at("/p/1"), "text": "Mug 1 $1.50 Add to cart", "title": "Mug 1", "price": "$1.50"}
    assert first.items() <= records[0].items()
    paths = [path for path, _ in shop.requests if path != "/robots.txt"]
    assert len(paths) == 3 and not any("cart" in path for path in paths)


def test_records_are_shown_as_a_table(shop):
    lines = segment(shop.at("/list")).stdout.splitlines()
    assert lines[1].split()[:4] == ["1", "Mug", "1", "$1.50"]
    assert lines[-1] == "200 records"


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [("/none", [], "404"), ("/list", ["--select", "#no"], "#no"), ("/list", ["--select", "a[["], "selector")],
)
def test_an_error_names_its_cause(shop, path, options, cause):
    result = segment(shop.at(path), *options)
    assert result.exit_code == 2 and cause in result.stderr
