"""Whether a page is a list worth proposing as a catalog. This is asked of every page that is crawled."""

from pages.page import Page
from segmentation import tuning
from segmentation.addresses import page_of
from segmentation.anchors import linked_series
from segmentation.lists import Ranking
from segmentation.markup import Outline, spans_lines


def list_size(page: Page) -> int:
    """The number of its records, or 0 if it is no such list."""
    if not _has_described_links(page):
        return 0
    every = linked_series(page.links, Outline(), None, tuning.PROPOSED_RECORDS)
    for best in Ranking(page, None, chosen=False).rank(every)[:1]:
        anchors = best.series.anchors
        extent = best.series.unit(anchors[-1]).end - best.series.unit(anchors[0]).start
        if (
            len(best.pages) >= max(tuning.PROPOSED_RECORDS, tuning.USUAL * len(anchors))
            and not any(anchor.in_prose for anchor in anchors)
            and best.worth >= tuning.PROPOSED_WORTH
            and best.standing > tuning.NAMED_MENU
            and extent >= tuning.STRAY * len(page.text)
        ):
            return len(anchors)
    return 0


def _has_described_links(page: Page) -> bool:
    """Whether links to enough pages lead a line and have text after them. Menus and prose fail this at little cost."""
    links, targets = page.select("a[href]"), set()
    for link, limit in zip(links, [*(link.start for link in links[1:]), len(page.text)], strict=False):
        if limit - link.end > tuning.BULLET or (link.children and spans_lines(link)):
            lead = link.start - tuning.LONGEST_PREFIX
            if lead < 0 or "\n" in page.text[lead : link.start + 1]:
                targets.add(page_of(link.attr("href")))
    return len(targets - {""}) >= tuning.PROPOSED_RECORDS
