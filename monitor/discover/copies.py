"""Finds the copies of what a key stands for: their pages in the index, and their mentions in those pages' sketches."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
from sqlalchemy import Connection

from discovery.facts import Copy
from discovery.mentions import Form
from discovery.postings import POSTING, bucket_of, find_key
from discovery.search import Numbers
from discovery.sketch import Sketch
from monitor.discover.job import batches
from monitor.store.postings import load_buckets
from monitor.store.sketched import pages_by_address, present_pages
from monitor.store.sketches import load_sketches

ROWS_AT_ONCE = 256  # buckets or sketches in memory


def load_copies(db: Connection, keys: Sequence[int]) -> dict[int, list[Copy]]:
    """The mentions of each key in order of addresses, then every copy of the wholes that include it."""
    ranks = cache(partial(_ranks, db))
    postings = _look_up(db, keys, ranks)
    wholes = {key: sorted({*own["wording"][own["form"] == Form.WHOLE].tolist()}) for key, own in postings.items()}
    postings |= _look_up(db, list({whole for own in wholes.values() for whole in own}.difference(postings)), ranks)
    mentions = _mentions(db, postings)
    copies = {}
    for key in keys:
        including = [
            copy._replace(mention=copy.mention._replace(form=Form.WHOLE))
            for whole in wholes[key]
            for copy in mentions[whole]
            if copy.mention.form < Form.NAME
        ]
        copies[key] = [*mentions[key], *including]
    return copies


def _look_up(db: Connection, keys: Sequence[int], ranks: Callable[[], Numbers]) -> dict[int, Numbers]:
    found = {}
    for some in batches(keys, ROWS_AT_ONCE):
        numbers = bucket_of(np.array(some, np.int64)).tolist()
        buckets = load_buckets(db, numbers)
        for key, number in zip(some, numbers, strict=True):
            found[key] = find_key(np.frombuffer(buckets.get(number, b""), POSTING), key, ranks)
    return found


def _ranks(db: Connection) -> Numbers:
    """At each page's id, its position in the order of addresses. Ids follow the order of fetching, which varies."""
    ids = np.array(pages_by_address(db), np.int64)
    ranks = np.zeros(ids.max(initial=0) + 1, np.int64)
    ranks[ids] = np.arange(len(ids))
    return ranks


def _mentions(db: Connection, postings: dict[int, Numbers]) -> dict[int, list[Copy]]:
    keys_on: dict[int, set[int]] = defaultdict(set)
    for key, own in postings.items():
        for page in own["page"].tolist():
            keys_on[page].add(key)
    copies: dict[int, list[Copy]] = defaultdict(list)
    for rows in batches(present_pages(db, keys_on), ROWS_AT_ONCE):
        packed = load_sketches(db, (row[0] for row in rows))
        for page, url, site, version, elements in rows:
            for mention in Sketch.unpack(packed[page]).under(keys_on[page]):
                copies[mention.key].append(Copy(page, url, site, version, elements, mention))
    return copies
