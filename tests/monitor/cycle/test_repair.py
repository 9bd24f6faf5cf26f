import errno
import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest

from constraints.kinds import State
from constraints.repair.correction import Unrepairable
from monitor.cycle.repair import files
from monitor.cycle.repair.apply import drop_old_backups, repair_automatically
from monitor.cycle.run import report
from monitor.store.findings import update_finding
from monitor.store.repairs import prune, written_for
from tests.support.installation import email_table, site_table
from tests.support.site import html

FAQ = html('<p id="d">Applications close on May 1st.</p>\r\n<p id="f">The fee is &pound;50.</p>').encode()
REPAIRED = FAQ.replace(b"May 1st", b"May 15th")


class Hosted:
    """A site served from a folder, whose deadline has just changed on one of two pages."""

    def __init__(self, root, serve, install, extra="", email="", settings=None, faq=FAQ, copy=None):
        """`copy` makes a second stale page from the first, such as by linking to it."""
        self.source, self.faq = root / "apply.html", root / "help" / "index.html"
        self.faq.parent.mkdir(parents=True)
        self.source.write_text(html('<p id="d">Apply by 1 May.</p><p id="f">Pay £50.</p>'), encoding="utf-8")
        self.faq.write_bytes(faq)
        files = {"/apply": self.source, "/help/": self.faq}
        if copy:
            self.copy = files["/copy"] = root / "copy.html"
            copy(self.faq, self.copy)
        self.website = website = serve(
            {path: lambda r, file=file: r.send_page(file.read_bytes()) for path, file in files.items()}
        )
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
    for stored in (found := site.edit_source("£50", "£60")):
        assert site.installation.json("fix", stored.id, "--apply")["patches"][0]["written"]
    assert site.faq.read_bytes() == REPAIRED.replace(b"50", b"60")
    assert all("already repaired" in site.installation.run("fix", stored.id).stderr for stored in found)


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
    assert {"May", "15th.</p>", "b/help/index.html"} <= set(site.fix().stdout.split())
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

    def write_and_edit(*arguments):
        write(*arguments)
        site.faq.write_bytes(FAQ + b"<p>New</p>")

    monkeypatch.setattr(files, "write", write_and_edit)
    assert "differs from the page that was crawled" in site.fix("--apply").stderr
    assert site.faq.read_bytes() == FAQ + b"<p>New</p>"


@pytest.mark.parametrize("damage", [Path.unlink, lambda backup: backup.write_bytes(FAQ[:20])])
def test_a_damaged_backup_is_not_restored(host, damage):
    site = host()
    site.fix("--apply")
    (backup,) = site.installation.monitor.store.beside("backups").iterdir()
    damage(backup)
    assert "missing or damaged" in site.fix("--undo").stderr
    assert site.faq.read_bytes() == REPAIRED


def test_a_folder_that_becomes_a_link_out_of_the_root_during_a_repair_is_not_followed(host, tmp_path, monkeypatch):
    site, write = host(), files.write

    def write_and_swap(*arguments):
        write(*arguments)
        if not site.faq.parent.is_symlink():
            site.faq.parent.symlink_to(shutil.move(site.faq.parent, tmp_path / "outside"))

    monkeypatch.setattr(files, "write", write_and_swap)
    assert site.fix("--apply").exit_code == 2 and site.faq.read_bytes() == FAQ


def test_an_address_with_a_null_character_names_no_file(tmp_path):
    (name, *_) = files.file_names("https://example.edu/a%00b", "https://example.edu/")
    with pytest.raises(Unrepairable):
        files.inside(tmp_path, name)


def test_a_file_that_cannot_be_written_is_refused_under_both_its_addresses(host, monkeypatch):
    site, write = host(copy=os.link), files.write

    def refuse_under_root(path, *arguments):
        if path in (site.faq, site.copy):
            raise OSError(errno.EROFS, "Read-only file system")
        write(path, *arguments)

    monkeypatch.setattr(files, "write", refuse_under_root)
    assert site.fix("--apply").stderr.count("Read-only file system") == 2


def test_a_violation_that_is_repaired_later_is_mailed_again_and_only_while_the_config_asks(host, mailbox, tmp_path):
    site = host(extra='repair = "auto"', email=email_table(mailbox), settings="# no root yet")
    config = site.installation.path.read_text("utf-8").replace("# no root yet", f'root = "{tmp_path / "public"}"')
    monitor = site.installation.monitor
    site.installation.configure(config.replace('repair = "auto"', "", 1))
    assert repair_automatically(monitor) == set()
    site.installation.configure(config)
    assert repair_automatically(monitor) == {site.website.at("help/")}
    report(monitor, timedelta())
    assert mailbox.messages[-1]["Subject"].startswith("Repaired")


def test_an_acknowledged_finding_is_not_repaired_automatically(host, tmp_path):
    site = host(extra='repair = "auto"', settings="# no root yet")
    assert site.installation.run("ack", site.findings[0].id).exit_code == 0
    config = site.installation.path.read_text(encoding="utf-8")
    site.installation.configure(config.replace("# no root yet", f'root = "{tmp_path / "public"}"'))
    assert len(site.installation.check()) == 1 and site.faq.read_bytes() == FAQ


def in_another_process(work):
    """Returns the exit code."""
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    return process.exitcode


@pytest.mark.filterwarnings("ignore:.*fork.*deadlocks")
@pytest.mark.parametrize("writes", [1, 2])
def test_a_kill_leaves_no_stray_file_in_the_root_and_the_repair_can_be_finished_and_undone(host, writes):
    site, move, moved = host(copy=shutil.copy), Path.replace, []
    root = site.source.parent
    published = set(root.rglob("*"))

    def die_under_root(unfinished, target):
        moved.extend([target] * target.is_relative_to(root))
        if len(moved) == writes:
            os.kill(os.getpid(), signal.SIGKILL)
        return move(unfinished, target)

    def repair():
        Path.replace = die_under_root
        site.fix("--apply")

    site.installation.monitor.store.close()
    assert in_another_process(repair) == -signal.SIGKILL
    assert set(root.rglob("*")) == published
    site.fix("--apply")
    assert site.faq.read_bytes() == site.copy.read_bytes() == REPAIRED
    assert site.fix("--undo").exit_code == 0
    assert site.faq.read_bytes() == site.copy.read_bytes() == FAQ
    assert "no repair to undo" in site.fix("--undo").stderr


def test_a_repair_and_its_undoing_can_be_limited_to_some_pages(host):
    site = host(copy=shutil.copy)
    only = ("--page", site.website.at("copy#top").removeprefix("http://"))
    shown = site.fix(*only)
    assert "help/index.html" not in shown.stdout and f"--page {site.website.at('copy')} --apply" in shown.stderr
    assert site.fix("--apply", *only).exit_code == 0
    assert (site.faq.read_bytes(), site.copy.read_bytes()) == (FAQ, REPAIRED)
    assert site.fix("--apply").exit_code == 1
    site.fix("--undo", *only)
    assert (site.faq.read_bytes(), site.copy.read_bytes()) == (REPAIRED, FAQ)
    assert "no repair to undo on" in site.fix("--undo", *only).stderr


@pytest.mark.parametrize(("page", "problem"), [("/apply", "has no stale place on"), (None, "is not a web address")])
def test_a_page_that_is_not_stale_is_refused_by_name(host, page, problem):
    site = host()
    result = site.fix("--apply", "--page", site.website.at("help/"), "--page", site.website.at(page) if page else "/x")
    assert result.exit_code == 2 and problem in result.stderr and site.faq.read_bytes() == FAQ


def test_one_undo_takes_back_several_repairs_of_one_file(host):
    site = host(copy=shutil.copy)
    site.fix("--apply", "--page", site.website.at("copy"))
    site.edit_source("15 May", "20 May")
    site.fix("--apply")
    assert b"May 20th" in site.copy.read_bytes()
    assert site.fix("--undo").stdout.count("Restored") == 2
    assert site.faq.read_bytes() == site.copy.read_bytes() == FAQ


def test_an_undo_leaves_the_repairs_from_before_the_finding_returned(host):
    site = host()
    site.fix("--apply")
    assert site.installation.check() == []
    assert site.edit_source("15 May", "20 May")[0].id == site.findings[0].id
    site.fix("--apply")
    site.fix("--undo")
    assert site.faq.read_bytes() == REPAIRED
    site.fix("--undo")
    assert site.faq.read_bytes() == FAQ


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_file_with_two_addresses_is_repaired_once_and_stays_one_file(host, link):
    site = host(copy=link)
    assert site.fix("--apply").exit_code == 0
    assert site.faq.samefile(site.copy) and site.copy.read_bytes() == REPAIRED
    assert site.fix("--undo").exit_code == 0
    assert site.faq.samefile(site.copy) and site.copy.read_bytes() == FAQ


def test_the_diff_names_the_file_behind_a_link_once(host):
    site = host(copy=os.symlink)
    subprocess.run(["git", "apply"], input=site.fix().stdout_bytes, cwd=site.source.parent, check=True)
    assert site.copy.is_symlink() and site.faq.read_bytes() == REPAIRED


def test_a_root_on_another_file_system_is_repaired(host, monkeypatch):
    site, move = host(), Path.replace

    def fail_under_root(unfinished, target):
        if target == site.faq:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return move(unfinished, target)

    monkeypatch.setattr(Path, "replace", fail_under_root)
    assert site.fix("--apply").exit_code == 0 and site.faq.read_bytes() == REPAIRED


@pytest.mark.filterwarnings("ignore:.*fork.*deadlocks")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can play two users")
@pytest.mark.parametrize(("mode", "exit_code", "content"), [(0o664, 0, REPAIRED), (0o644, 1, FAQ)])
def test_a_member_of_the_group_repairs_the_files_that_the_group_may_write(tmp_path, mode, exit_code, content):
    page = tmp_path / "page.html"
    page.write_bytes(FAQ)
    os.chown(page, 1234, 2000)
    page.chmod(mode)
    tmp_path.chmod(0o777)

    def repair():
        os.chdir(tmp_path)
        os.setgroups([2000])
        os.setuid(4321)
        files.write(Path(page.name), REPAIRED, Path())

    assert in_another_process(repair) == exit_code
    after = page.stat()
    assert (page.read_bytes(), after.st_uid, after.st_gid, after.st_mode & 0o777) == (content, 1234, 2000, mode)
    assert list(tmp_path.iterdir()) == [page]


@pytest.mark.filterwarnings("ignore:.*fork.*deadlocks")
def test_a_linked_file_that_has_no_room_to_grow_stays_as_it_was(tmp_path):
    page = tmp_path / "page.html"
    page.write_bytes(FAQ)
    os.link(page, tmp_path / "copy.html")

    def repair():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(FAQ) + 5,) * 2)
        files.write(page, b"<!-- longer -->" + REPAIRED, tmp_path)

    assert in_another_process(repair) == 1 and page.read_bytes() == FAQ


def test_control_characters_reach_the_output_only_when_asked_for(host):
    escapes = "<!-- \x1b]0;title\x07 \x9b2J -->".encode()
    site = host(faq=FAQ + escapes)
    shown, as_json = site.fix(), site.fix("--json")
    assert "May 15th" in shown.stdout and "--raw" in shown.stderr
    assert not {"\x1b", "\x07", "\x9b"} & set(shown.output + as_json.output)
    assert escapes.decode() in site.installation.json("fix", site.findings[0].id)["patches"][0]["diff"]
    subprocess.run(["git", "apply"], input=site.fix("--raw").stdout_bytes, cwd=site.source.parent, check=True)
    assert site.faq.read_bytes() == REPAIRED + escapes


def test_a_site_without_a_root_does_not_keep_another_from_being_repaired(host):
    site = host()
    site.installation.configure(site.installation.path.read_text() + '[[site]]\nurl = "https://other.example/"\n')
    assert (site.fix("--apply").exit_code, site.faq.read_bytes()) == (0, REPAIRED)


def test_an_unstable_finding_is_not_repaired_automatically(host):
    site = host(extra='repair = "auto"', settings="# no root yet")
    installation = site.installation
    installation.configure(installation.path.read_text().replace("# no root yet", f'root = "{site.source.parent}"'))
    for is_unstable, written in ((True, FAQ), (False, REPAIRED)):
        with installation.monitor.store.write() as db:
            update_finding(db, site.findings[0].id, unstable=is_unstable)
        repair_automatically(installation.monitor)
        assert site.faq.read_bytes() == written


def test_a_page_that_has_no_file_is_refused_with_the_name_that_was_looked_for(host):
    site = host()
    site.faq.unlink()
    assert f"There is no file help/index.html under {site.source.parent}." in site.fix("--apply").stderr


def test_a_file_that_is_put_back_to_an_undone_repair_counts_as_edited(host):
    site = host()
    site.fix("--apply")
    site.fix("--undo")
    site.faq.write_bytes(REPAIRED)
    assert "help/index.html differs from the page that was crawled" in site.fix("--apply").stderr
