"""The third step: bring the index up to date with the sketches and with what the search found."""

from collections.abc import Sequence

import numpy as np

from discovery.included import INCLUDED
from discovery.postings import BUCKET, BUCKET_BITS, POSTING, bucket_of, in_order, most_promising, postings_of
from discovery.search import Numbers
from discovery.sketch import Sketch
from monitor.discover.job import Job, batches
from monitor.discover.reading import PAGES_PER_COMMIT
from monitor.store import sketches
from monitor.store.postings import load_buckets, save_buckets

POSTINGS_PER_PASS = 5_000_000  # about 100 MB; each pass of a first crawl rewrites all of the index
BUCKETS_PER_COMMIT = 512


def file_pages(job: Job) -> None:
    with job.store.read() as db:
        unfiled = sketches.unfiled_pages(db)
    done = 0
    while done < len(unfiled):
        pages, buckets, postings = _gather(job, unfiled[done:])
        positions = bucket_of(postings["key"])
        for some in batches(buckets, BUCKETS_PER_COMMIT):
            first, after = np.searchsorted(positions, np.array((some[0], some[-1] + 1), BUCKET))
            _refile(job, some, pages, postings[first:after])
            job.advance("Indexing pages", done, len(unfiled))
        with job.store.write() as db:
            sketches.mark_filed(db, pages)
        done += len(pages)


def _gather(job: Job, unfiled: Sequence[int]) -> tuple[list[int], list[int], Numbers]:
    """As many of the pages as one pass takes, their outdated buckets, and their postings in order."""
    pages: list[int] = []
    found: list[Numbers] = []
    is_outdated = np.zeros(1 << BUCKET_BITS, np.bool_)
    for ids in batches(unfiled, PAGES_PER_COMMIT):
        with job.store.read() as db:
            rows, packed = sketches.load_sketched(db, ids), sketches.load_sketches(db, ids)
        for page, row in rows.items():
            is_outdated[np.frombuffer(row.unfiled or b"", BUCKET)] = True
            found.append(
                postings_of(page, row.site, Sketch.unpack(packed[page]), np.frombuffer(row.included, INCLUDED))
            )
        pages += ids
        job.advance("Indexing pages", len(pages), len(unfiled))
        if sum(map(len, found)) >= POSTINGS_PER_PASS:
            break
    postings = np.frombuffer(b"".join(own.data for own in found), POSTING)
    wanted = np.flatnonzero(is_outdated[bucket_of(postings["key"])])
    return pages, np.flatnonzero(is_outdated).tolist(), postings.take(wanted[np.argsort(postings["key"][wanted])])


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
