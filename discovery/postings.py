"""The index from keys to the pages that mention them, in buckets, and the most promising keys of each bucket."""

from collections.abc import Callable
from zlib import crc32

import numpy as np

from discovery import tuning
from discovery.mentions import Form
from discovery.search import Numbers
from discovery.sketch import Sketch

# The layout and the number of buckets are part of the database format.
POSTING = np.dtype(
    [("key", "<i8"), ("wording", "<i8"), ("page", "<u4"), ("site", "<u2"), ("stake", "<f2"), ("form", "u1")]
)
BUCKET = np.dtype("<u2")
BUCKET_BITS = 14  # at 100,000 pages a bucket is still small enough to rewrite for one edit
BEST_PER_BUCKET = 4


def bucket_of(keys: Numbers) -> Numbers:
    """By the leading bits, so that postings in order of keys are in order of buckets."""
    return (keys >> (63 - BUCKET_BITS)).astype(BUCKET)


def postings_of(page: int, site: str, sketch: Sketch, included: Numbers) -> Numbers:
    """A page's mentions, and its wholes under the keys of the parts that they include."""
    own = len(sketch.mentions)
    postings = np.zeros(own + len(included), POSTING)
    postings["page"], postings["site"] = page, crc32(site.encode()) & 0xFFFF
    for name in ("key", "wording", "stake", "form"):
        postings[name][:own] = sketch.mentions[name]
    wholes = postings[own:]
    wholes["key"], wholes["wording"], wholes["form"] = included["part"], included["whole"], Form.WHOLE
    return postings


def changed_buckets(former: Numbers, present: Numbers) -> Numbers:
    """The buckets in which a page's postings differ."""
    if not len(former):
        return bucket_of(present["key"])
    changed = {*former.tolist()} ^ {*present.tolist()}
    return bucket_of(np.array([posting[0] for posting in changed], np.int64))


def in_order(postings: Numbers) -> Numbers:
    """By key and page, without repeats."""
    columns = [postings[name] for name in ("stake", "form", "wording", "page", "key")]
    order = np.lexsort(columns)
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = np.any([column[order[1:]] != column[order[:-1]] for column in columns], axis=0)
    return postings.take(order[is_new])


def most_promising(postings: Numbers) -> list[tuple[int, int, float]]:
    """Each bucket's best keys among those on several pages, each as its bucket, itself and a guess at its score."""
    is_first = np.diff(postings["key"], prepend=-1) != 0
    starts, group = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    if not len(starts):
        return []
    pages = np.add.reduceat(is_first | (np.diff(postings["page"], prepend=0) != 0), starts, dtype=np.int64)
    wordings = _distinct_per_group(group, postings["wording"] & 0xFFFFFFFF)
    promise = (
        np.maximum.reduceat(postings["stake"].astype(np.float64), starts)
        * np.where(wordings > 1, tuning.REWORDED, 1)
        * np.where(_distinct_per_group(group, postings["site"]) > 1, tuning.ACROSS_SITES, 1)
        * np.minimum(tuning.FEW_WORDINGS / wordings, 1) ** tuning.COMMON_DECAY
    )
    keys, promise = postings["key"][starts][pages > 1], promise[pages > 1]
    order = np.lexsort((-promise, buckets := bucket_of(keys)))
    best = order[np.arange(len(keys)) - np.searchsorted(buckets, buckets) < BEST_PER_BUCKET]
    return list(zip(buckets[best].tolist(), keys[best].tolist(), promise[best].tolist(), strict=True))


def find_key(postings: Numbers, key: int, ranks: Callable[[], Numbers]) -> Numbers:
    """Its postings on the first MOST_PAGES pages, taking a page of every wording before a second of any.

    `ranks` gives each page's position in the order of addresses.
    """
    found = postings.compress(postings["key"] == key)
    if len(found) <= tuning.MOST_PAGES:
        return found
    rank, kinds = ranks().take(found["page"], mode="clip"), found["wording"] ^ found["site"]
    by_kind = np.lexsort((rank, kinds))
    turn = np.arange(len(found)) - np.searchsorted(kinds[by_kind], kinds[by_kind])
    pages = dict.fromkeys(found["page"][by_kind[np.lexsort((rank[by_kind], turn))]].tolist())
    return found.compress(np.isin(found["page"], list(pages)[: tuning.MOST_PAGES]))


def _distinct_per_group(group: Numbers, numbers: Numbers) -> Numbers:
    tagged = np.sort(group << 32 | numbers)
    return np.bincount(tagged[np.diff(tagged, prepend=-1) != 0] >> 32)
