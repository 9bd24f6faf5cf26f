"""Finds the address at which a page is edited, from what WordPress and Drupal declare in it."""

import json
import re
from urllib.parse import urlsplit

import turbohtml

from pages.document import Document, Format
from pages.markup.landmarks import Landmarks
from pages.markup.tree import parse
from pages.urls import resolve

_DECLARES_CMS = re.compile(rb"api\.w\.org|xmlrpc\.php|[Dd]rupal")
_POST_IN_LINK = re.compile(r"(?:/wp/v2/(?:pages|posts)/|[?&](?:p|page_id)=)([0-9]{1,18})$")
_POST_IN_CLASS = re.compile(r"(?:^|\s)(?:page-id|postid)-([0-9]{1,18})(?:\s|$)")
_API_ROOT = re.compile(r"(?:index\.php/?)?(?:wp-json/|\?rest_route=/)$")
_NODE = re.compile(r"node/[0-9]{1,18}")


def editor_of(document: Document) -> str | None:
    """Returns the address of the page's editor. A page cannot send its owner to sign in at another host."""
    if document.format is not Format.HTML or not _DECLARES_CMS.search(document.body):
        return None
    root = parse(document)
    marks = Landmarks(document, root)
    found = _in_wordpress(root, marks) or _in_drupal(marks)
    url = resolve(document.url, found) if found else None
    return url if url and urlsplit(url).netloc == urlsplit(document.url).netloc else None


def _in_wordpress(root: turbohtml.Element, marks: Landmarks) -> str | None:
    # `xmlrpc.php` lies beside `wp-admin`, even where WordPress has a folder of its own below the site's.
    homes = [href.partition("xmlrpc.php")[0] for href in marks.values("link", "href", '[rel="EditURI" i]')]
    homes += [_API_ROOT.sub("", href) for href in marks.values("link", "href", '[rel="https://api.w.org/"]')]
    links = marks.values("link", "href", '[rel="shortlink"], [rel="alternate"][type="application/json"]')
    body = root.select_one("body")
    posts = [*map(_POST_IN_LINK.search, links), _POST_IN_CLASS.search((body.attr("class") if body else None) or "")]
    home, post = next((href for href in homes if href.endswith("/")), None), next(filter(None, posts), None)
    return f"{home}wp-admin/post.php?post={post[1]}&action=edit" if home and post else None


def _in_drupal(marks: Landmarks) -> str | None:
    for script in marks.select("script", '[data-drupal-selector="drupal-settings-json"]'):
        try:
            path = json.loads(script.text)["path"]
            if _NODE.fullmatch(path["currentPath"]):
                return f"{path['baseUrl']}{path.get('pathPrefix') or ''}{path['currentPath']}/edit"
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
    if not marks.select("meta", '[name="generator" i][content^="Drupal"]'):
        return None
    links = marks.values("link", "href", '[rel="shortlink"]')
    return next((f"{href}/edit" for href in links if _NODE.fullmatch("/".join(href.split("/")[-2:]))), None)
