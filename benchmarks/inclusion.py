"""The exhaustive inclusion search beside SetSimilaritySearch and a SciPy sparse product, on the same word sets.

Ours searches every part. The peers are timed on a seeded sample of parts, against all wholes, and their time for
searching is scaled up. On that sample all three must find the same pairs.
"""

import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.word_sets import MANUALS, Collector, read_pages
from discovery.search import WordSets, inclusions, words_needed

SEARCHED = {**MANUALS, "rust-doc, std": Path("/usr/share/doc/rust-doc/html/std")}
RATIO = 0.7
SAMPLE = 400  # parts


def ours(parts: WordSets, wholes: WordSets) -> set[tuple[int, int]]:
    batches = inclusions(parts, wholes, RATIO)
    return {pair for part, whole in batches for pair in zip(part.tolist(), whole.tolist(), strict=True)}


def scipy_product(sets: WordSets, sample):
    """The seconds to prepare, the seconds to search, and the pairs."""
    from scipy.sparse import csr_array

    start = process_time()
    layout = (sets.words.astype(np.int32), np.append(sets.starts, len(sets.words)).astype(np.int32))
    matrix = csr_array((np.ones(len(sets.words), np.int32), *layout))
    transposed = matrix.T.tocsr()
    prepared = process_time()
    shared = matrix[sample] @ transposed
    enough = np.flatnonzero(shared.data >= np.repeat(words_needed(sets.sizes[sample], RATIO), np.diff(shared.indptr)))
    part, whole = np.searchsorted(shared.indptr, enough, side="right") - 1, shared.indices[enough]
    return prepared - start, process_time() - prepared, set(zip(part.tolist(), whole.tolist(), strict=True))


def set_similarity_search(sets: WordSets, sample):
    from SetSimilaritySearch import SearchIndex

    lists = [own.tolist() for own in np.split(sets.words, sets.starts[1:])]
    start = process_time()
    index = SearchIndex(lists, similarity_func_name="containment", similarity_threshold=RATIO)
    prepared = process_time()
    pairs = {(part, whole) for part, chosen in enumerate(sample) for whole, _ in index.query(lists[chosen])}
    return prepared - start, process_time() - prepared, pairs


def measure(name: str) -> bool:
    collector = Collector()
    size = elements = 0
    for page in read_pages(SEARCHED[name]):
        size, elements = size + len(page.document.body), elements + len(collector.add(page))
    sets = collector.word_sets()
    print(f"{name}: {size / 1e6:.1f} MB, {elements:,} elements, {len(sets):,} distinct word sets")
    start = process_time()
    pairs = sum(len(part) for part, _ in inclusions(sets, sets, RATIO))
    seconds = process_time() - start
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"  {'Samepage':20}{seconds:9.1f} s  {pairs:,} pairs, {memory:.0f} MB at most, parsing included")
    sample = np.random.default_rng(0).choice(len(sets), SAMPLE, replace=False)
    expected, agreed = ours(sets.take(sample), sets), True
    for peer, search in (("SciPy", scipy_product), ("SetSimilaritySearch", set_similarity_search)):
        preparing, searching, found = search(sets, sample)
        total = preparing + searching * len(sets) / SAMPLE
        verdict = "the same pairs" if found == expected else f"{len(found ^ expected)} PAIRS DIFFER"
        print(
            f"  {peer:20}{total:9.1f} s  {total / seconds:.0f} times ours, from {SAMPLE} parts; {verdict}", flush=True
        )
        agreed &= found == expected
    return agreed


if __name__ == "__main__":
    # A process for each manual, so that its peak memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        raise SystemExit(not all(list(pool.map(measure, SEARCHED))))
