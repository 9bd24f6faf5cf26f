import os
import shutil
import subprocess
from pathlib import Path

import pytest

from constraints.findings import State
from monitor.repair import files
from monitor.repair.apply import drop_old_backups
from monitor.store.repairs import prune, written_for
from tests.support.installation import email_table, site_table
from tests.support.site import html

FAQ = html('<p id="d">Applications close on May 1st.</p>\r\n<p id="f">The fee is &pound;50.</p>').encode()
REPAIRED = FAQ.replace(b"May 1st", b"May 15th")


class Hosted:
    """A site served from a folder, whose deadline has just changed on one of two pages."""

    def __init__(self, root, serve, install, extra="", email="", settings=None):
        self.source, self.faq = root / "apply.html", root / "help" / "index.html"
        self.faq.parent.mkdir(parents=True)
        self.source.write_text(html('<p id="d">Apply by 1 May.</p><p id="f">Pay £50.</p>'), encoding="utf-8")
        self.faq.write_bytes(FAQ)
        files = {"/apply": self.source, "/help/": self.faq}
        website = serve({path: lambda r, file=file: r.send_page(file.read_bytes()) for path, file in files.items()})
        config = email + "[discovery]\nenabled = false\n"
        config += site_table(website, extra=f'root = "{root}"' if settings is None else settings)
        for compare, select in (("date", "#d"), ("money", "#f")):
            places = ", ".join(f'{{ url = "{website.at(path)}", select = "{select}" }}' for path in files)
            config += f'[[constraint]]\nname = "{compare}"\nkind = "equal"\ncompare = "{compare}"\n'
            config += f'source = "{website.at("/apply")}"\nplaces = [{places}]\n{extra}\n'
        self.installation = install(config)
        self.installation.check()
        self.findings = self.edit_source("1 May", "15 May")

    def edit_source(self, old, new):
        self.source.write_bytes(self.source.read_bytes().replace(old.encode(), new.encode()))
        return self.installation.check()

    def fix(self, *options):
        return self.installation.run("fix", self.findings[0].id, *options)


@pytest.fixture
def host(tmp_path, serve, install):
    return lambda **options: Hosted(tmp_path / "public", serve, install, **options)


def test_the_diff_changes_nothing_and_git_can_apply_it(host):
    site = host()
    result = site.fix()
    assert result.exit_code == 0 and site.faq.read_bytes() == FAQ
    subprocess.run(["git", "apply"], input=result.stdout_bytes, cwd=site.source.parent, check=True)
    assert site.faq.read_bytes() == REPAIRED


def test_a_repair_keeps_mode_and_owner_resolves_the_finding_and_can_be_undone(host):
    site = host()
    site.faq.chmod(0o640)
    os.utime(site.faq, (0, 0))
    if os.geteuid() == 0:
        os.chown(site.faq, 1234, 1234)
    before = site.faq.stat()
    assert site.fix("--apply").exit_code == 0
    after = site.faq.stat()
    assert site.faq.read_bytes() == REPAIRED and list(site.faq.parent.iterdir()) == [site.faq]
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert after.st_mtime > before.st_mtime
    assert "already repaired" in site.fix("--apply").stderr
    assert site.installation.check() == []
    assert "nothing to repair" in site.fix().stderr
    assert site.fix("--undo").exit_code == 0 and site.faq.read_bytes() == FAQ
    assert "no repair to undo" in site.fix("--undo").stderr


def test_two_findings_on_one_page_are_repaired_with_no_check_between(host):
    site = host()
    for stored in site.edit_source("£50", "£60"):
        assert site.installation.json("fix", stored.id, "--apply")["patches"][0]["written"]
    assert site.faq.read_bytes() == REPAIRED.replace(b"50", b"60")


def test_a_file_that_differs_from_the_crawl_is_refused(host):
    site = host()
    site.faq.write_bytes(FAQ + b"\n")
    result = site.fix("--apply")
    assert result.exit_code == 2 and "differs from the page that was crawled" in result.stderr
    assert site.faq.read_bytes() == FAQ + b"\n"


def test_a_file_edited_since_the_repair_is_not_undone(host):
    site = host()
    site.fix("--apply")
    site.faq.write_bytes(b"newer")
    assert "has changed since" in site.fix("--undo").stderr and site.faq.read_bytes() == b"newer"


@pytest.mark.parametrize("linked", ["help", "help/index.html"])
def test_a_link_that_leaves_the_root_is_refused(host, tmp_path, linked):
    site = host()
    inner = site.source.parent / linked
    inner.symlink_to(shutil.move(inner, tmp_path / "outside"))
    assert "leads out of the site’s root" in site.fix("--apply").stderr and site.faq.read_bytes() == FAQ


def test_a_link_within_the_root_stays_a_link(host):
    site = host()
    site.faq.symlink_to(shutil.move(site.faq, site.source.with_name("real.html")))
    site.fix("--apply")
    assert site.faq.is_symlink() and site.faq.read_bytes() == REPAIRED


def test_no_backup_is_made_under_a_root(host, tmp_path):
    site = host(email=f'[storage]\npath = "{tmp_path}/public/samepage.db"\n')
    assert "Backups would be published" in site.fix("--apply").stderr and site.faq.read_bytes() == FAQ


def test_without_a_root_the_diff_is_only_shown(host):
    site = host(settings="")
    assert "May 15th" in site.fix().stdout
    assert "no root" in site.fix("--apply").stderr and site.faq.read_bytes() == FAQ


def test_a_write_that_fails_leaves_the_file_and_nothing_to_undo(host, monkeypatch):
    site, move = host(), Path.replace

    def fail_under_root(partial, target):
        if target == site.faq:
            raise OSError(28, "No space left on device")
        return move(partial, target)

    monkeypatch.setattr(Path, "replace", fail_under_root)
    assert "No space left" in site.fix("--apply").stderr
    assert site.faq.read_bytes() == FAQ and list(site.faq.parent.iterdir()) == [site.faq]
    assert "no repair to undo" in site.fix("--undo").stderr


def test_an_automatic_repair_is_checked_and_mailed_and_stays_undone(host, mailbox):
    site = host(extra='repair = "auto"', email=email_table(mailbox))
    assert site.findings == [] and site.faq.read_bytes() == REPAIRED
    assert "repaired" in mailbox.messages[-1]["Subject"].lower()
    site.findings = site.installation.findings(states=[State.RESOLVED])
    with site.installation.monitor.store.read() as db:
        (edit,) = written_for(db, site.findings[0].id)[0].edits
    assert (edit.was, edit.marked) == ("Applications close on May 1st.", ["May 15th"])
    site.fix("--undo")
    assert len(site.installation.check()) == 1 and site.faq.read_bytes() == FAQ


def test_backups_go_with_the_history(host):
    site = host()
    monitor = site.installation.monitor
    site.fix("--apply")
    site.installation.check()
    drop_old_backups(monitor)
    assert [path.read_bytes() for path in monitor.store.beside("backups").iterdir()] == [FAQ]
    with monitor.store.write() as db:
        prune(db, monitor.now().replace(year=3000))
    drop_old_backups(monitor)
    assert list(monitor.store.beside("backups").iterdir()) == []


def test_a_file_edited_while_its_backup_is_made_is_left_alone(host, monkeypatch):
    site, write = host(), files.write

    def write_and_edit(path, body):
        write(path, body)
        site.faq.write_bytes(FAQ + b"<p>New</p>")

    monkeypatch.setattr(files, "write", write_and_edit)
    assert "differs from the page that was crawled" in site.fix("--apply").stderr
    assert site.faq.read_bytes() == FAQ + b"<p>New</p>"


def test_a_damaged_backup_is_not_restored(host):
    site = host()
    site.fix("--apply")
    (backup,) = site.installation.monitor.store.beside("backups").iterdir()
    backup.write_bytes(FAQ[:20])
    assert "missing or damaged" in site.fix("--undo").stderr
    assert site.faq.read_bytes() == REPAIRED


def test_an_acknowledged_finding_is_not_repaired_automatically(host, tmp_path):
    site = host(extra='repair = "auto"', settings="# no root yet")
    assert site.installation.run("ack", site.findings[0].id).exit_code == 0
    config = site.installation.path.read_text(encoding="utf-8")
    site.installation.configure(config.replace("# no root yet", f'root = "{tmp_path / "public"}"'))
    assert len(site.installation.check()) == 1 and site.faq.read_bytes() == FAQ
