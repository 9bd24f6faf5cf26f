import json

import pytest
from apprise.plugins.discord import NotifyDiscord
from markdown_it import MarkdownIt

from monitor.cycle.reports.deliver import Delivery, deliver, send_test
from monitor.store import outbox
from tests.support.pages import page
from tests.support.reports import COMPUTING, MAIN, OWNER, WEBMASTER, finding

APPLY = COMPUTING + "apply"
CHAT = '[[chat]]\nurl_env = "CHAT_URL"'
pytestmark = pytest.mark.filterwarnings("ignore:.imghdr. is deprecated")


@pytest.fixture
def chat_server(serve_posts):
    """Starts a server that keeps what is posted to it. It answers `status`, or 400 to what it `refuses`."""

    def start(path, refuses=lambda post: False, tls=False):
        def take(request):
            post = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
            status = 400 if refuses(post) else website.status
            website.posts += [post] * (status == 200)
            request.reply(status)

        website = serve_posts({path: take}, tls)
        website.posts, website.status = [], 200
        return website

    return start


@pytest.fixture
def webhook(chat_server, monkeypatch):
    website = chat_server("/token", refuses=lambda post: "Casino" in post["title"])
    monkeypatch.setenv("CHAT_URL", website.at("token").replace("http", "json"))
    return website


@pytest.fixture
def discord(chat_server, monkeypatch):
    website = chat_server(f"/{'1' * 18}/{'t' * 64}", refuses=lambda post: len(post["content"]) > 2000)
    monkeypatch.setattr(NotifyDiscord, "notify_url", website.url.rstrip("/"))
    monkeypatch.setenv("CHAT_URL", f"discord://{'1' * 18}/{'t' * 64}")
    return website


def test_a_chat_hears_of_its_sites_from_the_same_outbox(open_office, webhook):
    office = open_office(tables='[[chat]]\nurl_env = "CHAT_URL"\nsites = "computing"')
    office.find(finding(MAIN + "faq", key="other", summary="Elsewhere"), finding(APPLY))
    webhook.status = 503
    assert office.mail().keys() == {WEBMASTER, OWNER}
    assert "CHAT_URL" in office.delivery.error and "token" not in office.delivery.error
    webhook.status = 200
    office.wait("30s")
    assert office.mail() == {} and office.delivery == Delivery(sent=1)
    assert webhook.posts[-1]["title"] == "The fee changed" and "Elsewhere" not in webhook.posts[-1]["message"]


def test_a_chat_gets_no_summary_or_digest(open_office, webhook):
    office = open_office(tables=CHAT)
    office.read_for_the_first_time("main", "computing")
    office.mail(discovered=True)
    office.find(finding())
    office.mail()
    office.wait("7d")
    assert office.mail().keys() == {WEBMASTER}
    assert [post["title"] for post in webhook.posts] == ["The fee changed"]


def test_text_from_a_page_calls_nobody_in_a_chat(open_office, webhook):
    office = open_office(tables=CHAT)
    office.find(finding(text="The fee is £50 <!channel> @everyone [pay](https://example.org/)"))
    office.mail()
    message = webhook.posts[0]["message"]
    assert "channel" in message and not any(call in message for call in ("<!", "@everyone", "]("))


def test_a_test_mail_reaches_the_webmaster_and_chats_and_stores_nothing(open_office, webhook, mailbox):
    office = open_office(tables=CHAT)
    assert send_test(office.monitor.config) == [WEBMASTER, "CHAT_URL"]
    assert [message["Subject"] for message in mailbox.take()] == [webhook.posts[0]["title"]]
    with office.monitor.store.read() as db:
        assert not db.execute(outbox.outbox.select()).all()


def test_a_report_is_shortened_to_the_limit_of_its_service_and_counts_the_rest(open_office, discord):
    office = open_office(tables=CHAT)
    office.find(*(finding(f"{MAIN}{n}", key=str(n), summary=f"Fee {n}") for n in range(40)))
    office.mail()
    (post,) = discord.posts
    assert "Still old on" in post["content"] and post["content"].endswith("more findings")


def test_a_finding_that_is_too_long_for_a_chat_still_names_its_page(open_office, discord):
    office = open_office(tables=CHAT)
    office.find(finding(text="The fee is £50. " * 200))
    office.mail()
    assert discord.posts[0]["content"].endswith(f"- The fee changed (No. 1)\n  {MAIN}faq")


def test_a_long_message_that_was_queued_before_the_chat_was_set_up_is_cut(open_office, discord, monkeypatch):
    office = open_office(tables=CHAT)
    office.find(*(finding(f"{MAIN}{n}", key=str(n)) for n in range(40)))
    with monkeypatch.context() as unset:
        unset.delenv("CHAT_URL")
        office.mail()
    assert "CHAT_URL" in office.delivery.error
    assert deliver(office.monitor, at_once=True) == Delivery(sent=1)
    assert len(discord.posts[0]["content"]) > 1900 and "Still old on" in discord.posts[0]["content"]


def test_a_url_that_is_no_chat_is_named_by_its_variable_and_the_report_waits(open_office, monkeypatch):
    monkeypatch.setenv("CHAT_URL", "no-such-service://secret")
    office = open_office(tables=CHAT)
    office.find(finding())
    assert office.mail().keys() == {WEBMASTER}
    assert office.delivery == Delivery(1, 1, "CHAT_URL does not hold a URL that Apprise knows.")


def test_a_message_that_a_chat_keeps_refusing_does_not_hold_up_the_next_for_long(open_office, webhook):
    office = open_office(tables=CHAT)
    office.find(finding(key="refused", summary="Casino night"))
    office.mail()
    office.find(finding())
    for _ in range(3):
        assert webhook.posts == []
        office.wait("30m")
        office.mail()
    assert [post["title"] for post in webhook.posts] == ["The fee changed"] and office.outbox().waiting == 0


def test_links_work_in_teams_and_text_from_pages_is_no_markup(open_office, chat_server, monkeypatch):
    query = "api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=signature"
    teams = chat_server(f"/workflows/flow/triggers/manual/paths/invoke?{query}", tls=True)
    monkeypatch.setenv("CHAT_URL", teams.at("flow/signature").replace("https", "workflows"))
    office = open_office(tables=f'{CHAT}\n[web]\npublic_url = "https://example.edu/"')
    number = office.find(finding(MAIN + "fees_(new)", text="1. A fee is £50 *now* [pay](https://example.org/)"))
    office.mail()
    shown = page(MarkdownIt().render(teams.posts[0]["attachments"][0]["content"]["body"][-1]["text"]))
    targets = [link.href.partition("#")[0] for link in shown.links]
    assert targets == [MAIN + "fees", MAIN + "fees_%28new%29", f"https://example.edu/findings/{number}"]
    assert not shown.select("em, ol") and "*now*" in shown.text
    assert "Was: Fee: «£50»" in [passage.text for passage in shown.passages]
