from datetime import timedelta

from monitor.cycle.crawl.folder import store_folder
from monitor.store.history import prune
from monitor.store.pages import mark_checked, unchecked_pages
from tests.support.crawling import FEES, Crawler


def prune_older_than(crawler, **age):
    with crawler.monitor.store.write() as db:
        prune(db, crawler.monitor.now() - timedelta(**age))


def test_the_current_and_the_checked_version_outlast_any_retention(serve, install):
    crawler = Crawler(install, serve({"/fees": FEES}))
    for fee in ("1,200", "1,300", "1,400", "1,500"):
        crawler.website.pages["/fees"] = FEES.replace("1,200", fee)
        crawler.crawl()
    prune_older_than(crawler, days=1)
    assert crawler.versions("/fees") == 4
    crawler.wait("2d")
    prune_older_than(crawler, days=1)
    assert (crawler.versions("/fees"), crawler.unchecked(), crawler.search("500")) == (2, {"/fees"}, {"/fees"})


def test_a_page_that_left_is_forgotten_with_its_history(serve, install):
    crawler = Crawler(install, serve({"/fees": FEES}))
    crawler.crawl()
    crawler.configure('exclude = "/fees"')
    crawler.crawl()
    crawler.crawl()
    prune_older_than(crawler, days=1)
    assert crawler.versions("/fees") == 1
    crawler.wait("2d")
    prune_older_than(crawler, days=1)
    assert crawler.state("/fees") is None


def test_pages_whose_markup_changes_on_every_fetch_leave_the_database_level(serve, install, tmp_path):
    crawler = Crawler(install, serve())
    store, sizes = crawler.monitor.store, []
    words = " ".join(f"word{n}" for n in range(100))
    for cycle in range(36):
        for n in range(20):
            (tmp_path / f"{n}.html").write_text(f'<p id="p{cycle}">Page {n}</p><p>{words}</p>')
        store_folder(crawler.monitor, crawler.monitor.config.sites[0], tmp_path)
        with store.write() as db:
            mark_checked(db, unchecked_pages(db))
        if cycle % 12 == 11:
            prune_older_than(crawler, days=180)
            with store.read() as db:
                used, free = (db.exec_driver_sql(f"PRAGMA {name}_count").scalar() for name in ("page", "freelist"))
            sizes.append(used - free)
    assert max(sizes) <= sizes[0] + 2
    assert (crawler.versions("/7.html"), len(crawler.search("page word"))) == (2, 20)
