"""The "Edit this page" links."""

import json

import pytest

from monitor.config.site import fill_edit_url
from monitor.system.errors import SamepageError
from pages.document import Document
from pages.markup.editor import editor_of
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.reports import MAIN, html_of
from tests.support.review import Visitor, web_table
from tests.support.university import university

API = '<link rel="https://api.w.org/" href="{}">'
POST = "wp-admin/post.php?post=42&action=edit"


def drupal(**path):
    settings = json.dumps({"path": path})
    return f'<script type="application/json" data-drupal-selector="drupal-settings-json">{settings}</script>'


@pytest.mark.parametrize(
    ("markup", "editor"),
    [
        (
            API.format("/wp-json/") + '<link rel="alternate" type="application/json" href="/wp-json/wp/v2/pages/42">',
            POST,
        ),
        (API.format("/index.php?rest_route=/") + '<link rel="shortlink" href="/?p=42">', POST),
        ('<link rel="EditURI" href="/wp/xmlrpc.php?rsd"><body class="single postid-42">', f"wp/{POST}"),
        (API.format("/wp-json/") + '<body class="archive category-42 parent-pageid-42">', None),
        (API.format("https://other.example/wp-json/") + '<body class="page-id-42">', None),
        (drupal(baseUrl="/", pathPrefix="ja/", currentPath="node/7"), "ja/node/7/edit"),
        (drupal(baseUrl="/", currentPath="taxonomy/term/7"), None),
        (drupal(baseUrl="//other.example/", currentPath="node/7"), None),
        (drupal(currentPath=7), None),
        ('<meta name="Generator" content="Drupal 7"><link rel="shortlink" href="/node/7">', "node/7/edit"),
        ('<link rel="shortlink" href="/node/7"><body class="page-id-42">', None),
    ],
)
def test_the_editor_is_found_from_what_a_page_declares_and_only_on_its_own_host(markup, editor):
    assert editor_of(Document(MAIN + "fees/", markup.encode(), "text/html")) == (editor and MAIN + editor)


@pytest.mark.parametrize(
    ("page", "filled"),
    [
        ("", "index.html index "),
        ("fees/", "fees/index.html fees fees/"),
        ("fees", "fees.html fees fees"),
        ("a/b%20c&d.html?x=1", "a/b%20c%26d.html a/b%20c%26d a/b%20c%26d.html"),
    ],
)
def test_a_pattern_is_filled_from_the_path_below_the_site(page, filled):
    assert fill_edit_url("{file} {stem} {path}", f"{MAIN}docs/{page}", f"{MAIN}docs/") == filled


@pytest.mark.parametrize("pattern", ["javascript:{path}", "https://git.example/edit", "https://git.example/{page}"])
def test_a_bad_pattern_is_refused_with_its_key(install, pattern):
    with pytest.raises(SamepageError, match="edit_url"):
        install(f'[[site]]\nurl = "{MAIN}"\nedit_url = "{pattern}"')


def test_the_link_stands_beside_a_stale_place_in_mail_and_in_the_review_pages(install, serve, mailbox):
    website = serve(university())
    website.edit("/faq", "<body>", API.format("/wp-json/") + '<body class="page-id-42">')
    tables = email_table(mailbox) + web_table()
    installation = install(tables + site_table(website))
    installation.check()
    website.edit("/admissions", "1 May", "15 May")
    (stored,), message = installation.check(), mailbox.take()[-1]
    assert f"Edit this page: {website.at(POST)}" in text_of(message)
    assert html_of(message).count("Edit this page") == 1

    def shown(setting):
        installation.configure(tables + site_table(website, extra=f"edit_url = {setting}"))
        page = Visitor(installation.monitor).sign_in().open(f"/findings/{stored.id}").page
        return sorted(link["href"] for link in page.find_all("a", string="Edit this page"))

    assert (shown("true"), shown("false")) == ([website.at(POST)], [])
    assert shown('"https://git.example/{stem}.md"') == [
        "https://git.example/computing.md",
        "https://git.example/faq.md",
    ]
