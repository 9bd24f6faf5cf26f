"""The third step: bring the index up to date with the sketches and with what the search found."""

from collections.abc import Iterator, Sequence

import numpy as np

from discovery.postings import BUCKET, BUCKET_BITS, POSTING, bucket_of, in_order, most_promising
from discovery.search import Numbers
from discovery.sketch import Sketch
from monitor.discover.job import PAGES_PER_COMMIT, Job, batches
from monitor.discover.reading import page_postings
from monitor.store import sketched
from monitor.store.postings import load_buckets, save_buckets
from monitor.store.sketches import load_sketches

POSTINGS_PER_PASS = 5_000_000  # about 100 MB; each pass of a first crawl rewrites all of the index
BUCKETS_PER_COMMIT = 512


def file_pages(job: Job) -> None:
    with job.store.read() as db:
        unfiled = sketched.unfiled_buckets(db)
    waiting = sorted(unfiled)
    while waiting:
        done = len(unfiled) - len(waiting)
        pages, postings = _gather(job, waiting, done)
        outdated = np.frombuffer(b"".join(unfiled[page] for page in pages), BUCKET)
        for buckets, own in _by_buckets(postings, outdated):
            _refile(job, buckets, pages, own)
            job.advance("Indexing pages", done, len(unfiled))
        with job.store.write() as db:
            sketched.mark_filed(db, pages)
        del waiting[: len(pages)]


def _by_buckets(postings: Numbers, outdated: Numbers) -> Iterator[tuple[Sequence[int], Numbers]]:
    """The outdated buckets, a commit's worth at a time, with those of the postings that belong in them."""
    is_outdated = np.zeros(1 << BUCKET_BITS, np.bool_)
    is_outdated[outdated] = True
    positions = bucket_of(postings["key"])
    wanted = np.flatnonzero(is_outdated[positions])
    wanted = wanted[np.argsort(positions[wanted], kind="stable")]
    positions = positions[wanted]
    for buckets in batches(np.flatnonzero(is_outdated).tolist(), BUCKETS_PER_COMMIT):
        first, after = np.searchsorted(positions, np.array((buckets[0], buckets[-1] + 1), BUCKET))
        yield buckets, postings.take(wanted[first:after])


def _gather(job: Job, waiting: Sequence[int], done: int) -> tuple[list[int], Numbers]:
    """As many of the first pages as one pass takes, and their postings."""
    pages: list[int] = []
    found = bytearray()
    for ids in batches(waiting, PAGES_PER_COMMIT):
        with job.store.read() as db:
            rows, packed = sketched.load_sketched(db, ids), load_sketches(db, ids)
        for page, row in rows.items():
            found += page_postings(row, Sketch.unpack(packed[page])).view(np.uint8).data
        pages += ids
        job.advance("Indexing pages", done, done + len(waiting))
        if len(found) >= POSTINGS_PER_PASS * POSTING.itemsize:
            break
    return pages, np.frombuffer(found, POSTING)


def _refile(job: Job, buckets: Sequence[int], pages: Sequence[int], postings: Numbers) -> None:
    """Replaces those pages' postings in those buckets. Doing so twice does no harm."""
    with job.store.read() as db:
        stored = np.frombuffer(b"".join(load_buckets(db, buckets).values()), POSTING)
    merged = in_order(np.concatenate((stored[~np.isin(stored["page"], pages)], postings)))
    ends = np.searchsorted(bucket_of(merged["key"]), buckets, side="right") * POSTING.itemsize
    data = merged.tobytes()
    packed = {bucket: data[start:end] for bucket, start, end in zip(buckets, [0, *ends], ends, strict=False)}
    with job.store.write() as db:
        save_buckets(db, packed, most_promising(merged))
