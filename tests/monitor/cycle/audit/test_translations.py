import pytest

import samepage
from tests.support.installation import site_table
from tests.support.site import html

WORK, CAMPUS = "<p>Students may work part time during term.</p>", "<p>Classes are held at the Harbour Campus.</p>"
BAITO, KYANPASU = "<p>学期中はアルバイトができます。</p>", "<p>授業は港キャンパスで行います。</p>"
ENGLISH = html(f"<h1>Visas</h1>{WORK}{CAMPUS}<p>A permit costs ¥4,000.</p>", "Visas")
JAPANESE = html(f"<h1>ビザ</h1>{BAITO}{KYANPASU}<p>許可には4,000円かかります。</p>", "ビザ", "ja")
HEALTH, KENKO = "<p>All applicants need a health certificate.</p>", "<p>全員に健康診断書が必要です。</p>"
CHANGES = {
    "rewrite": ((WORK, WORK.replace("may", "must not")), (BAITO, BAITO.replace("ます", "ません"))),
    "gain": ((WORK, WORK + HEALTH), (BAITO, BAITO + KENKO)),
    "loss": ((WORK, ""), (BAITO, "")),
}


@pytest.fixture
def website(serve):
    return serve({"/en/visa.html": ENGLISH, "/ja/visa.html": JAPANESE})


@pytest.fixture
def installation(website, install):
    installation = install(site_table(website))
    assert installation.check() == []
    return installation


def after_a_week(installation):
    assert installation.check() == []
    installation.wait("7d")
    return installation.check()


def scan(folder, pages):
    for path, text in pages.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return [each.finding for each in samepage.scan(folder).findings if each.finding.key.startswith("translation:")]


@pytest.mark.parametrize(("change", "translated"), CHANGES.values(), ids=CHANGES)
def test_a_change_lags_after_a_week_and_resolves_when_the_spot_changes(website, installation, change, translated):
    website.edit("/en/visa.html", *change)
    assert installation.check() == []
    installation.wait("6d")
    assert installation.check() == []
    installation.wait("1d")
    (stored,) = installation.check()
    assert stored.finding.kind == "lagging"
    assert [(each.url, each.text) for each in stored.finding.stale] == [(website.at("/ja/visa.html"), BAITO[3:-4])]
    (quoted,) = stored.finding.current
    assert (quoted.was or "") in change[0]
    assert quoted.text in change[1]
    website.edit("/ja/visa.html", "かかります", "必要です")
    assert len(installation.check()) == 1
    website.edit("/ja/visa.html", *translated)
    assert after_a_week(installation) == []


@pytest.mark.parametrize(("name", "at_once"), [("rewrite", True), ("gain", True), ("gain", False)])
def test_a_translation_that_follows_in_time_leaves_no_lag(website, installation, name, at_once):
    change, translated = CHANGES[name]
    website.edit("/en/visa.html", *change)
    if not at_once:
        installation.check()
    website.edit("/ja/visa.html", *translated)
    assert after_a_week(installation) == []


def test_undoing_the_change_ends_the_lag_and_changing_it_again_does_not(website, installation):
    website.edit("/en/visa.html", "Harbour", "Riverside")
    assert after_a_week(installation)
    website.edit("/en/visa.html", "Riverside", "Hilltop")
    assert "Hilltop" in installation.check()[0].finding.current[0].text
    website.edit("/en/visa.html", "Hilltop", "Harbour")
    assert after_a_week(installation) == []


def test_a_translation_that_was_never_complete_does_not_lag_nor_does_completing_it(website, install):
    website.edit("/ja/visa.html", BAITO, "")
    installation = install(site_table(website))
    installation.check()
    website.edit("/en/visa.html", "may work", "must not work")
    assert after_a_week(installation) == []
    website.edit("/ja/visa.html", KYANPASU, BAITO + KYANPASU)
    assert after_a_week(installation) == []


def test_lag_can_be_switched_off(website, installation):
    website.edit("/en/visa.html", "Harbour", "Riverside")
    assert after_a_week(installation)
    installation.configure(site_table(website) + "[audit]\nlagging = false")
    assert installation.check() == []


def test_diff_reports_lag_at_once_and_no_difference_that_was_there_before(tmp_path):
    for build, english in (("old", ENGLISH), ("new", ENGLISH.replace("Harbour", "Riverside"))):
        (tmp_path / build).mkdir()
        (tmp_path / build / "visa_en.html").write_text(english, encoding="utf-8")
        (tmp_path / build / "visa.html").write_text(JAPANESE.replace("4,000", "3,000"), encoding="utf-8")
    assert [each.finding.kind for each in samepage.diff(tmp_path / "old", tmp_path / "new").findings] == ["lagging"]


def test_a_differing_value_is_one_suspect_until_the_pages_agree(website, install):
    website.edit("/ja/visa.html", "4,000", "3,000")
    installation = install(site_table(website))
    (stored,) = installation.check()
    assert (stored.finding.kind, stored.finding.stale[0].marked) == ("suspect", ["3,000円"])
    website.edit("/ja/visa.html", "3,000", "4,000")
    assert installation.check() == []


@pytest.mark.parametrize(
    "link",
    ['<link rel="alternate" hreflang="{}" href="{}">', '<nav><a href="{1}">{2}</a></nav>'],
    ids=["head", "switch"],
)
def test_pages_at_any_addresses_are_paired_if_each_names_the_other(tmp_path, link):
    english = ENGLISH.replace("<body>", link.format("ja", "sasho.html", "日本語"))
    japanese = JAPANESE.replace("4,000", "3,000")
    assert scan(tmp_path, {"visa.html": english, "sasho.html": japanese}) == []
    assert (
        len(scan(tmp_path, {"sasho.html": japanese.replace("<body>", link.format("en", "visa.html", "English"))})) == 1
    )


def test_a_folder_that_is_only_named_like_a_language_holds_no_translation(tmp_path):
    other = html("<h1>Laptops</h1><p>Borrow one from our helpdesk.</p><p>Bring your card along.</p><p>Pay ¥500.</p>")
    assert scan(tmp_path, {"visa.html": ENGLISH, "it/visa.html": other}) == []


def test_one_odd_value_among_three_languages_is_one_suspect(tmp_path):
    german = "<h1>Visum</h1><p>Studierende dürfen nebenher arbeiten.</p><p>Der Unterricht ist am Hafen.</p>"
    pages = {"en/visa.html": ENGLISH, "de/visa.html": html(f"{german}<p>Es kostet ¥4.000.</p>", lang="de")}
    (found,) = scan(tmp_path, pages | {"ja/visa.html": JAPANESE.replace("4,000", "3,000")})
    assert found.stale[0].url.endswith("/ja/visa.html")
