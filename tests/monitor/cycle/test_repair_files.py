"""The parts of a repair that need no site: a page's file, writing it, and showing what would change."""

import errno
import os

import pytest

from constraints.repair.correction import Unrepairable
from monitor.cycle.repair import files
from monitor.cycle.repair.plan import AROUND, Patch, source_changes
from pages.document import Document


@pytest.mark.parametrize(
    ("path", "prefix", "names"),
    [
        ("/", "/", "index.html index.htm"),
        ("/help/", "/", "help/index.html help/index.htm"),
        ("/help?topic=fees", "/", "help help.html help/index.html help/index.htm"),
        ("/caf%C3%A9/XMAS/", "/caf%C3%A9/", "XMAS/index.html XMAS/index.htm café/XMAS/index.html café/XMAS/index.htm"),
        ("/UX", "/", "UX UX.html UX/index.html UX/index.htm"),
    ],
)
def test_a_page_is_looked_for_under_its_sites_folder_and_then_under_its_hosts(path, prefix, names):
    assert files.file_names(f"https://example.edu{path}", f"https://example.edu{prefix}") == names.split()


@pytest.mark.parametrize("body", [b"", b"short", b"as long!", b"a good deal longer"])
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_file_is_replaced_whole_unless_it_has_another_name(tmp_path, body, is_linked):
    (page := tmp_path / "page.html").write_bytes(b"old text")
    (tmp_path / "unfinished").write_bytes(b"left by a kill")
    if is_linked:
        os.link(page, tmp_path / "copy.html")
    with page.open("rb") as reader:
        files.write(page, body, tmp_path)
        assert (page.read_bytes(), reader.read()) == (body, body if is_linked else b"old text")


def test_a_file_that_cannot_be_read_is_refused_with_the_reason(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EIO, "Input/output error")

    (page := tmp_path / "page.html").touch()
    monkeypatch.setattr(type(page), "open", refuse)
    with pytest.raises(Unrepairable, match=r"page\.html cannot be read: Input/output error"):
        files.read(page)


def patch_of(old, new, name="page.html", encoding="utf-8"):
    document = Document("https://example.edu/", old.encode(encoding), f"text/html; charset={encoding}")
    return Patch(document.url, name, document, new.encode(encoding))


def test_a_diff_is_text_for_people_and_the_files_own_bytes_for_patch():
    patch = patch_of("<p>Café\f\n<p>£5", "<p>Café\f\n<p>£6", "our fees.html", "latin-1")
    ending = "\n\\ No newline at end of file\n"
    heading = "--- a/our fees.html\t\n+++ b/our fees.html\t\n@@ -1,2 +1,2 @@\n"
    assert patch.diff == f"{heading} <p>Café\f\n-<p>£5{ending}+<p>£6{ending}"
    assert patch.raw_diff == patch.diff.encode("latin-1")
    assert patch_of("5\n", "6\n").diff == "--- a/page.html\n+++ b/page.html\n@@ -1 +1 @@\n-5\n+6\n"


FULL = "-" * AROUND


@pytest.mark.parametrize(
    ("markup", "excerpts"),
    [
        ("\n<h1>Fees\r\n<p>Room {} is free\r\n<p>More\n", [(3, "<p>Room {} is free")]),
        (f"{FULL}{{}}{FULL}", [(1, f"{FULL}{{}}{FULL}")]),
        (f"={FULL}{{}}{FULL}=", [(1, f"…{FULL}{{}}{FULL}…")]),
        (f"{{}}{FULL}={{}}", [(1, f"{{}}{FULL}={{}}")]),
        (f"{{}}{FULL}==\n={FULL}{{}}", [(1, f"{{}}{FULL}…"), (2, f"…{FULL}{{}}")]),
    ],
)
def test_an_excerpt_shows_a_change_with_the_nearest_part_of_its_line(markup, excerpts):
    changes = source_changes(patch_of(markup.replace("{}", "five"), markup.replace("{}", "six")))
    assert [(each.line, each.old, each.new) for each in changes] == [
        (line, text.replace("{}", "five"), text.replace("{}", "six")) for line, text in excerpts
    ]
    marked = [(each.old[slice(*each.old_marks[0])], each.new[slice(*each.new_marks[0])]) for each in changes]
    assert marked == [("five", "six")] * len(excerpts)
