"""Findings about sites that are not being watched."""

from tests.support.crawling import FEES, answer, raw
from tests.support.installation import email_table, site_table
from tests.support.site import html

QUIET = "[discovery]\nenabled = false\n"


def summaries(installation, cycles=1):
    return [str(stored.finding.summary) for stored in [installation.check() for _ in range(cycles)][-1]]


def test_a_site_is_unchecked_after_three_failed_cycles_and_until_it_is_read(serve, install):
    website = serve({"/": FEES})
    installation = install(QUIET + site_table(website) + site_table(serve(), "other"))
    installation.check()
    website.pages["/"] = answer(500)
    assert summaries(installation, 2) == []
    assert summaries(installation) == ["site cannot be read"]
    website.pages["/"] = FEES
    assert summaries(installation) == []


def test_a_site_whose_home_page_alone_answers_is_unchecked(serve, install):
    website = serve({"/a": FEES, "/b": html("<p>B</p>")})
    installation = install(QUIET + site_table(website))
    installation.check()
    website.pages = dict.fromkeys(website.pages, answer(403))
    assert summaries(installation, 3) == ["site cannot be read"]


def test_our_own_network_being_down_is_one_finding_and_one_mail(serve, install, mailbox):
    websites = [serve({"/fees": FEES}) for _ in range(3)]
    installation = install(QUIET + email_table(mailbox) + "".join(site_table(w, w.url) for w in websites))
    installation.check()
    sent = len(mailbox.messages)
    for website in websites:
        website.pages["/robots.txt"] = raw("")
    assert summaries(installation, 5) == ["No site can be reached"]
    assert len(mailbox.messages) == sent + 1
    for website in websites[1:]:
        del website.pages["/robots.txt"]
    assert summaries(installation) == [f"{websites[0].url} cannot be read"]


def test_a_site_of_empty_shells_is_reported(serve, install):
    shell = html('<noscript>Please enable JavaScript.</noscript><div id="app"></div><script src="/app.js"></script>')
    plain = serve({"/": html("<p>Fee: $12</p><script>track()</script>")})
    installation = install(QUIET + site_table(serve({"/": shell})) + site_table(plain, "plain"))
    assert summaries(installation) == ["The pages of site are empty without JavaScript"]


def test_reaching_max_pages_is_said_once(serve, install, mailbox):
    website = serve({f"/{n}": html(f"<p>Page {n}</p>") for n in range(5)})
    installation = install(QUIET + email_table(mailbox) + site_table(website, extra="max_pages = 3"))
    assert (summaries(installation, 3), len(mailbox.messages)) == (["site has more than 3 pages"], 1)
    installation.configure(QUIET + email_table(mailbox) + site_table(website))
    assert (summaries(installation), len(mailbox.messages)) == ([], 1)


def test_why_a_site_cannot_be_read_is_mailed_in_the_readers_language(serve, install, mailbox):
    website = serve({"/": FEES})
    installation = install('language = "ja"\n' + QUIET + email_table(mailbox) + site_table(website))
    installation.check()
    mailbox.take()
    website.pages["/"] = answer(403)
    summaries(installation, 3)
    (mail,) = mailbox.take()
    assert "サーバーが 403 Forbidden を返しています" in mail.get_body("plain").get_content()
    assert installation.json("status")["sites"][0]["error"] == "the server answers 403 Forbidden"


def test_a_site_that_is_renamed_is_not_said_to_be_too_large_again(serve, install, mailbox):
    website = serve({"/a": FEES, "/b": html("<p>B</p>")})
    installation = install(QUIET + email_table(mailbox) + site_table(website, extra="max_pages = 2"))
    assert summaries(installation) == ["site has more than 2 pages"]
    mailbox.take()
    installation.configure(QUIET + email_table(mailbox) + site_table(website, "renamed", "max_pages = 2"))
    assert (summaries(installation), mailbox.take()) == (["renamed has more than 2 pages"], [])


def test_a_few_pages_that_keep_failing_are_one_finding_and_one_mail_until_they_are_read(serve, install, mailbox):
    pages = {f"/{name}": html(f"<p>About {name}.") for name in "abcdef"}
    website = serve(dict(pages))
    installation = install(QUIET + email_table(mailbox) + site_table(website))
    installation.check()
    mailbox.take()
    website.pages |= {"/a": answer(403), "/b": answer(403)}
    assert summaries(installation, 2) == []
    assert summaries(installation, 4) == ["2 pages of site cannot be read"]
    (mail,) = mailbox.take()
    assert all("403 Forbidden" in mail.get_body(form).get_content() for form in ("plain", "html"))
    website.pages |= pages
    assert summaries(installation) == []
