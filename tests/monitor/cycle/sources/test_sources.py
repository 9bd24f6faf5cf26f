from datetime import timedelta

import pytest

from constraints.kinds import Kind
from monitor.cycle.run import report, watch
from monitor.cycle.sources.refresh import may_follow, refresh_sources
from monitor.operations.actions import read_again
from monitor.system.errors import SamepageError
from tests.support.installation import email_table, site_table
from tests.support.mailbox import text_of
from tests.support.office import docx, xlsx
from tests.support.review import Visitor, web_table
from tests.support.site import html

FEES = "Item,Amount\nApplication fee,£60\nParking permit,£90\nGown hire,£45\n"
PAGES = {
    "/fees.html": html("<h1>Fees</h1><p>Application fee: £60</p><p>Parking permit: £90</p>", "Fees"),
    "/science/apply.html": html("<h1>Apply</h1><p>There is an application fee of 60 GBP.</p>", "Apply"),
    "/sport.html": html("<h1>Sport</h1><p>A locker is £60 a term.</p>", "Sport"),
}
SOURCE = '[[source]]\nname = "fees"\npath = "fees.csv"\n'


class College:
    def __init__(self, website, install, extra="", site="", source=SOURCE, fees=FEES):
        self.website = website
        self.config = site_table(website, extra=site) + extra
        self.installation = install(self.config + source)
        self.file = self.installation.path.with_name("fees.csv")
        self.save(fees)

    def save(self, fees):
        self.file.write_bytes(fees.encode() if isinstance(fees, str) else fees)

    def check(self, kind=Kind.MISMATCH):
        return [stored.finding for stored in self.installation.check() if stored.finding.kind is kind]

    def stale(self):
        return sorted(q.url.replace(self.website.url, "/") for finding in self.check() for q in finding.stale)


@pytest.fixture
def college(serve, install):
    return lambda **options: College(serve(dict(PAGES)), install, **options)


def test_the_first_crawl_finds_a_mismatch_and_quotes_the_sheet_row_and_column(college):
    school = college(fees=xlsx({"Charges": [["Item", "Amount"], ["Application fee", 60], ["Parking permit", 95]]}))
    (finding,) = school.check()
    assert str(finding.summary) == "“Parking permit” is “£95” in fees, but “£90” on 1 page"
    assert (finding.stale[0].marked, finding.stale[0].instead) == (["£90"], ("£95",))
    cell = "fees, Charges!B3 (Parking permit, Amount)"
    assert finding.current[0].title == cell
    assert cell in school.installation.run("findings").stdout
    assert school.installation.json("findings")["findings"][0]["current"][0]["cell"] == cell
    assert school.installation.run("check").exit_code == 1


def test_a_changed_cell_mails_each_owner_about_their_own_pages_until_all_agree(college, mailbox):
    section = '[[site.section]]\npaths = "/science/*"\nowners = "science@example.edu"\n'
    school = college(extra=email_table(mailbox), site=f'owners = "office@example.edu"\n{section}')
    assert school.stale() == []
    mailbox.take()
    school.save(FEES.replace("£60", "£175"))
    assert school.stale() == ["/fees.html", "/science/apply.html"]
    mails = {mail["To"]: text_of(mail) for mail in mailbox.take()}
    assert "/science/apply" in mails["science@example.edu"] and "/fees.html" not in mails["science@example.edu"]
    assert "/fees.html" in mails["office@example.edu"] and "/science/apply" not in mails["office@example.edu"]
    assert "Was: «£60»" in mails["office@example.edu"]
    school.website.edit("/fees.html", "£60", "£175")
    assert school.stale() == ["/science/apply.html"]
    school.website.edit("/science/apply.html", "60 GBP", "715 GBP")
    assert school.stale() == ["/science/apply.html"]
    school.website.edit("/science/apply.html", "715 GBP", "175 GBP")
    assert school.stale() == []
    assert "agree again" in "".join(text_of(mail) for mail in mailbox.take() if mail["To"] == "science@example.edu")


def test_a_summary_names_no_wrong_value_that_only_some_pages_have(college):
    school = college(fees=FEES.replace("£60", "£75"))
    school.website.edit("/fees.html", "£60", "£65")
    assert str(school.check()[0].summary) == "“Application fee” is “£75” in fees, but 2 pages say otherwise"


def test_a_page_that_is_edited_away_from_the_source_is_the_stale_one(college):
    school = college()
    school.check()
    school.website.edit("/fees.html", "£60", "£600")
    (stored,) = school.installation.check()
    assert (stored.finding.kind, stored.finding.stale_urls) == (Kind.MISMATCH, {school.website.at("/fees.html")})


def test_a_place_is_recognised_by_the_wording_of_other_pages_that_agree(college):
    school = college(fees="Item,Value\nOffice line,020 7946 0142\nGown hire,£45\n")
    footer = "<footer>Fen College, Mill Road. Ring us on {}</footer>"
    school.website.pages["/a.html"] = html(footer.format("020 7946 0142"), "A")
    school.website.pages["/b.html"] = html("<h1>Catering</h1><p>Orders: 020 7946 0177</p>", "B")
    assert school.stale() == []
    school.website.pages["/c.html"] = html(footer.format("020 7946 0177"), "C")
    assert school.stale() == ["/c.html"]


def test_a_place_stays_with_its_changed_cell_although_a_like_row_has_its_value(college):
    fees = "Class,Fee\nYoga early,£30\nPilates,£20\nYoga late,£30\nJudo,£25\n"
    school = college(fees=fees)
    school.website.pages["/a.html"] = html("<p>Pilates: £20</p><p>Yoga: £30</p><p>Judo: £25</p>", "A")
    assert school.stale() == []
    school.save(fees.replace("late,£30", "late,£35"))
    assert school.stale() == ["/a.html"]


def test_cells_of_words_are_compared_and_a_changed_one_names_the_pages_with_its_old_words(college):
    fees = "Course,Tutor,Room,Fee\nPottery,Ann Lee,B12,£120\nWelding,Raj Rao,B12,£95\n"
    school = college(fees=fees)
    school.website.pages |= {
        "/pottery.html": html("<h1>Pottery</h1><p>Ann Lee teaches this class in B12.</p>", "Pottery"),
        "/welding.html": html("<h1>Welding</h1><p>Tutor: Dr R. Rao</p><p>Room: B12</p>", "Welding"),
        "/list.html": html("<table><tr><th>Course<th>Tutor<tr><td>Welding<td>Sam Fox</table>", "Courses"),
        "/staff.html": html("<h1>Staff</h1><p>Ann Lee joined us from Leeds.</p>", "Staff"),
    }
    assert school.stale() == ["/list.html"]
    school.save(fees.replace("Ann Lee,B12", "Bea Ward,C3"))
    room, tutor, _ = sorted(school.check(), key=lambda finding: finding.key)
    assert [(q.url, q.marked, q.instead) for q in room.stale] == [
        (school.website.at("/pottery.html"), ["B12"], ("C3",))
    ]
    assert [q.url for q in (*tutor.stale, *tutor.possible)] == [
        *map(school.website.at, ("/pottery.html", "/staff.html"))
    ]
    assert str(tutor.summary) == "“Pottery · Tutor” is “Bea Ward” in fees, but “Ann Lee” on 1 page"
    school.website.edit("/pottery.html", "Ann Lee teaches this class in B12", "Bea Ward teaches this class in C3")
    assert school.stale() == ["/list.html"]


def test_a_finding_follows_its_row_and_ends_with_it(college):
    school = college(fees=FEES.replace("£90", "£95"))
    (before,) = school.check()
    school.save(FEES.replace("£90", "£95").replace("Amount\n", "Amount\nLocker,£70\n"))
    locker, after = sorted(school.check(), key=lambda finding: finding.key)
    assert locker.stale[0].url.endswith("/sport.html")
    assert (after.key, after.current[0].title) == (before.key, "fees, B4 (Parking permit, Amount)")
    school.save(FEES.replace("Parking permit,£90\n", ""))
    assert school.stale() == []


def test_the_config_decides_which_pages_and_sources_count(college):
    school = college(fees=FEES.replace("£60", "£75"))
    assert len(school.stale()) == 2
    school.installation.configure(f'{school.config}archive = "/science/*"\n{SOURCE}')
    assert school.stale() == ["/fees.html"]
    school.installation.configure(school.config)
    assert school.stale() == []
    school.installation.configure(school.config + SOURCE)
    assert len(school.stale()) == 2


def test_a_dismissed_mismatch_stays_dismissed_when_other_rows_change(college):
    school = college(fees=FEES.replace("£90", "£95"))
    (stored,) = school.installation.check()
    school.installation.run("dismiss", stored.id)
    school.save(FEES.replace("£90", "£95").replace("Amount\n", "Amount\nTranscript,£7\n"))
    assert school.stale() == []


@pytest.mark.parametrize(
    ("broken", "reason"),
    [(None, "No such file"), ("", "it is empty"), (FEES[:-2], "half written"), (FEES[:33], "half written")],
)
def test_a_broken_source_keeps_its_last_good_version_and_is_reported_if_that_lasts(college, broken, reason):
    school = college()
    school.check()
    school.file.unlink() if broken is None else school.save(broken)
    school.website.edit("/fees.html", "£90", "£80")
    assert [each.finding.kind for each in school.installation.check()] == [Kind.MISMATCH]
    assert reason in school.installation.last_cycle.problems[0]
    school.check()
    (unread,) = school.check(Kind.UNCHECKED)
    assert reason in str(unread.reason) and "last good version" in str(unread.reason)
    school.save(FEES)
    assert school.check(Kind.UNCHECKED) == [] and not school.installation.last_cycle.problems


def test_a_file_that_looks_cut_short_is_believed_after_an_hour(college):
    school = college(fees="Item,Amount\nParking permit,£90")
    school.check()
    school.save("Item,Amount\nParking permit,£9")
    assert school.stale() == []
    school.installation.wait("1h")
    assert school.stale() == ["/fees.html"]


def test_a_source_that_was_never_read_is_reported_at_once_and_stops_no_other(college):
    school = college(source=f'[[source]]\nname = "dates"\npath = "none.csv"\n{SOURCE}', fees=FEES.replace("90", "95"))
    assert sorted(each.finding.kind for each in school.installation.check()) == [Kind.MISMATCH, Kind.UNCHECKED]


def test_refreshing_says_whether_a_check_is_due(college):
    school = college()
    monitor = school.installation.monitor
    assert refresh_sources(monitor).changed
    school.save(FEES.replace(",", ";"))
    assert refresh_sources(monitor) == (False, [])
    school.save(FEES.replace("60", "65"))
    assert refresh_sources(monitor).changed


def test_a_published_sheet_is_followed_to_its_second_host_and_serves_a_constraint(college, serve):
    files = serve({"/export": lambda request: request.reply(200, FEES, {"Content-Type": "text/csv"})})
    sheets = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    sheets.pages["/pub"] = lambda request: request.reply(307, "", {"Location": files.at("/export")})
    school = college(
        source=f'[defaults]\nrequests_per_second = inf\n[[source]]\nname = "fees"\nurl = "{sheets.at("/pub")}"\n'
    )
    school.installation.configure(
        f"""{school.installation.path.read_text()}
        [[constraint]]
        name = "locker"
        kind = "equal"
        compare = "money"
        source = "{sheets.at("/pub")}"
        places = [
          {{ url = "source:fees", select = '[data-row="Gown hire"] [data-column="Amount"]' }},
          {{ url = "{school.website.at("/sport.html")}", near = "locker" }},
        ]"""
    )
    (violation,) = school.check(Kind.VIOLATION)
    assert (violation.stale[0].marked, violation.current[0].marked) == (["£60"], ["£45"])
    assert violation.current[0].title == "fees, B4 (Gown hire, Amount)"
    assert not school.installation.last_cycle.problems
    trial = school.installation.json("validate")["trials"][-1]
    assert (trial["subject"], trial["note"]) == ("constraint locker", "can be checked, and does not hold today")


def test_a_source_is_not_followed_to_another_host_without_https():
    assert may_follow("https://sheets.example/pub", "https://files.example/1")
    assert not may_follow("https://sheets.example/pub", "http://files.example/1")
    assert not may_follow("https://sheets.example/pub", "https://localhost/1")


def test_find_lists_cells_and_fix_writes_them_into_the_pages_files(college, tmp_path):
    for path, body in PAGES.items():
        (file := tmp_path / "root" / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(body, "utf-8")
    school = college(site=f'root = "{tmp_path / "root"}"', fees="Item;Amount\nApplication fee;75,50\n")
    (stored,) = school.installation.check()
    assert "fees, B2 (Application fee, Amount)" in school.installation.run("find", "75.50").stdout
    assert school.installation.run("fix", stored.id, "--apply").exit_code == 0
    assert "Application fee: £75.50" in (tmp_path / "root/fees.html").read_text("utf-8")
    assert "fee of 75.50 GBP." in (tmp_path / "root/science/apply.html").read_text("utf-8")


def test_fix_leaves_a_place_in_other_words_alone_until_it_is_named(college, tmp_path):
    (root := tmp_path / "root").mkdir()
    school = college(site=f'root = "{root}"', fees="Service,Price\nWax,£25\nFull valet,£90\nQuick wash,£15\n")
    school.website.pages["/cars.html"] = html("<p>Wax: £25</p><p>Complete valet: £80</p><p>Quick wash: £15</p>", "Cars")
    (file := root / "cars.html").write_text(school.website.pages["/cars.html"], "utf-8")
    (stored,) = school.installation.check()
    refusal = school.installation.run("fix", stored.id, "--apply").output
    assert "“£80” may be about a like thing" in refusal and "£80" in file.read_text("utf-8")
    named = school.installation.run("fix", stored.id, "--apply", "--place", refusal.split("--place ")[1].split()[0])
    assert "Complete valet: £90" in file.read_text("utf-8"), named.output


def test_coverage_shows_the_rows_that_differ_agree_and_are_on_no_page(college):
    school = college(extra=web_table(), fees=FEES.replace("£90", "£95") + "<b>Venue</b>,Town Hall\n")
    assert "have not been compared" in school.installation.run("sources").stdout
    (stored,) = school.installation.check()
    (source,) = school.installation.json("sources")["sources"]
    assert source["counts"] == {"differs": 1, "may_differ": 0, "agrees": 1, "unstated": 2}
    permit, application = (row["cells"][0] for row in source["rows"][:2])
    assert (permit["differs"], permit["finding"]) == ([school.website.at("/fees.html")], stored.id)
    assert application["agrees"] == [school.website.at("/fees.html"), school.website.at("/science/apply.html")]
    unstated = school.installation.run("sources", "fees", "--state", "unstated").stdout
    assert "B4  Amount: £45  [on no page]" in unstated and "Parking" not in unstated
    assert "The sources are: fees" in school.installation.run("sources", "feez").stderr

    visitor = Visitor(school.installation.monitor).sign_in().follow("Sources")
    assert visitor.texts("tbody th") == ["Parking permit", "Application fee", "Gown hire", "<b>Venue</b>"]
    assert visitor.follow("On no page: 2").texts("tbody th") == ["Gown hire", "<b>Venue</b>"]
    assert "Parking permit" in visitor.follow("Versions").text
    assert "fees, B3" in visitor.open("/sources").follow("Open the finding").text
    assert visitor.open("/sources?source=feez").status == 404
    assert "Parking" not in Visitor(school.installation.monitor).open("/sources").text


def test_a_preview_reads_the_file_and_stores_nothing(college):
    school = college()
    assert school.installation.json("sources", "--preview")["cells"][0]["value"] == "money 60 GBP"
    assert school.installation.json("sources")["sources"][0]["rows"] == []


def test_a_linked_word_document_is_a_page_and_a_broken_one_stops_nothing(college):
    school = college()
    for path, body in {"/guide.docx": docx("Guide", "Application fee: £50"), "/old.docx": docx("Old")[:60]}.items():
        school.website.pages[path] = lambda request, body=body: request.reply(
            200, body, {"Content-Type": "application/octet-stream"}
        )
    assert school.stale() == ["/guide.docx"]
    assert school.installation.last_cycle.pages["failed"] == 1
    (stored,) = school.installation.findings(kinds=[Kind.MISMATCH])
    assert stored.finding.stale[0].title == "Guide"
    assert "the program that made it" in school.installation.run("fix", stored.id).output


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        ('[[source]]\nname = "a"\n', "either path or url"),
        (SOURCE + SOURCE, "each needs its own"),
        (SOURCE + 'encoding = "klingon"\n', "not an encoding"),
        (SOURCE + 'language = "British English"\n', "not a language tag"),
        (SOURCE + 'sheet = "Fees"\n', "did you mean “sheets”"),
        ('[[constraint]]\nname = "a"\nkind = "equal"\nplaces = [{ url = "source:b" }]\n', "names “source:b”"),
    ],
)
def test_a_bad_source_table_is_explained(install, tables, reason):
    with pytest.raises(SamepageError, match=reason):
        install(f'[[site]]\nurl = "https://www.example.edu/"\n{tables}')


def test_a_recheck_reads_the_source_again(college):
    school = college(fees=FEES.replace("£90", "£95"))
    (stored,) = school.installation.check()
    school.save(FEES)
    assert str(read_again(school.installation.monitor, stored.id).outcome) == "Rechecked: it is resolved."


def test_rechecks_name_a_source_that_fails_and_do_not_count_against_it(college):
    school = college(fees=FEES.replace("£90", "£95"))
    (stored,) = school.installation.check()
    school.file.unlink()
    for _ in range(3):
        assert "The source fees could not be read." in str(read_again(school.installation.monitor, stored.id).outcome)
    assert [each.id for each in school.installation.findings()] == [stored.id]


@pytest.mark.parametrize(("fees", "mails"), [(FEES, 0), (FEES.replace("£90", "£900"), 1)])
def test_a_slip_in_a_source_that_is_undone_within_the_grace_is_not_mailed(college, mailbox, fees, mails):
    school, grace = college(extra=email_table(mailbox)), timedelta(minutes=30)
    school.check()
    mailbox.take()
    monitor = school.installation.monitor
    school.save(FEES.replace("£90", "£900"))
    watch(monitor, monitor.config.sites, grace)
    assert len(school.installation.findings()) == 1
    school.save(fees)
    school.installation.wait("31m")
    assert report(monitor, grace).sent == mails


def test_the_overview_and_the_status_show_a_source_from_its_first_failure(college):
    school = college(extra=web_table())
    school.check()
    school.file.unlink()
    for _ in range(3):  # the last one also makes it a finding
        school.check()
        overview = Visitor(school.installation.monitor).sign_in()
        assert overview.texts(".verdict h2") == ["The source fees cannot be read", "Samepage needs attention"]
        assert overview.text.count("The source fees cannot be read") == 1
    assert "No such file" in overview.texts(".verdict")[1]
    assert "No such file" in school.installation.json("status")["unread_sources"]["fees"]
    assert "The source fees could not be read" in school.installation.run("status").stdout


def test_validate_reads_each_source(college):
    school = college()
    assert "ok      source fees: 3 rows" in school.installation.run("validate").stdout
    school.file.unlink()
    result = school.installation.run("validate")
    assert (result.exit_code, "FAILED  source fees: it cannot be read" in result.stdout) == (2, True)


def test_a_mail_names_a_cell_once_and_says_that_a_place_is_in_the_metadata(college, mailbox):
    school = college(extra=email_table(mailbox))
    school.website.edit("/fees.html", "<title>", '<meta name="description" content="Parking permit: £90"><title>')
    school.check()
    mailbox.take()
    school.save(FEES.replace("£90", "£95"))
    school.check()
    text = text_of(mailbox.wait())
    assert "Changed in the source fees, B3 (Parking permit, Amount)\n  Was: «£90»" in text.replace("\r", "")
    assert (text.count("Differs on Fees"), text.count("in the page’s metadata")) == (2, 1)
