"""The inclusion paper's experiment: recall and reduction rate of the link heuristic, on manuals split by folder.

Pairs of elements on different sites are counted. "All" are those that reach the ratio, as in the paper. "Tight" are
those that discovery can propose: the whole has the part's values, reaches the ratio without function words too, and
is at most LARGEST_WHOLE times the part's size.
"""

import argparse
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.word_sets import MANUALS, Collector, read_pages
from discovery.proposal import FEWEST_PART_WORDS, LARGEST_WHOLE, MOST_PAGES, MOST_PARTNERS
from discovery.reduction import pair_pages
from discovery.search import inclusions
from pages.vocabulary import topic_words

RATIO = 0.7
HOPS = list(product(range(4), range(1, 4)))  # the paper's s and d
SAMPLED = 0.1  # of the pairs that are not tight, to weigh them in minutes


class Manual:
    def __init__(self, root: Path) -> None:
        collector, urls, targets, copies = Collector(FEWEST_PART_WORDS), {}, [], []
        self.values: dict[int, frozenset[str]] = {}
        stated = defaultdict(set)
        for number, page in enumerate(read_pages(root)):
            urls[page.url] = urls[page.url.removesuffix("index.html")] = number
            targets.append(list(dict.fromkeys(link.url for link in page.links)))
            keys = [{value.key for value in passage.values} for passage in page.passages]
            for key in set().union(*keys):
                stated[key].add(number)
            for element, lines in collector.add(page):
                copies.append((element, number))
                self.values.setdefault(element, frozenset().union(*(keys[line] for line in lines)))
        self.rare = {key for key, pages in stated.items() if 1 < len(pages) <= MOST_PAGES}
        self.links = {page: [urls[url] for url in own if url in urls] for page, own in enumerate(targets)}
        self.sites = {page: url.rpartition("/")[0] for url, page in urls.items()}
        self.sets = collector.word_sets()
        is_topic = np.array([bool(topic_words(word)) for word in collector.vocabulary])
        self.topics = self.sets.only(is_topic[self.sets.words])
        self.copies = csr_array((np.ones(len(copies)), np.array(copies).T), shape=(len(self.sets), len(targets)))
        site = np.unique([self.sites[page] for page in self.links], return_inverse=True)[1]
        self.across = site[:, None] != site
        self.per_site = self.copies @ np.eye(site.max() + 1)[site]

    def qualifying(self):
        """Pairs of distinct sets: part, whole, whether it is tight, and how many of its like it stands for."""
        part, whole = map(np.concatenate, zip(*inclusions(self.sets, self.sets, RATIO), strict=True))
        tight = self.sets.sizes[whole] <= LARGEST_WHOLE * self.sets.sizes[part]
        tight[tight] = [self.values[a] <= self.values[b] for a, b in zip(part[tight], whole[tight], strict=True)]
        tight[tight] = self.topics.share(part[tight], whole[tight]) >= RATIO
        is_repeated = self.per_site.sum(axis=1) > 1
        certain = tight | (is_repeated[part] & is_repeated[whole])
        kept = certain | (np.random.default_rng(0).random(len(part)) < SAMPLED)
        return part[kept], whole[kept], tight[kept], np.where(certain[kept], 1, 1 / SAMPLED)

    def paired(self, source_hops: int, target_hops: int, most: int):
        matrix = np.zeros(self.across.shape, bool)
        for page, partners in pair_pages(self.links, self.sites, source_hops, target_hops, most).items():
            matrix[page, partners] = True
        return matrix

    def copies_across(self, part, whole):
        """For each pair of sets, its pairs of elements on different sites."""
        ours, theirs = self.per_site[part], self.per_site[whole]
        return ours.sum(axis=1) * theirs.sum(axis=1) - (ours * theirs).sum(axis=1)

    def pairs_with_a_rare_value(self) -> float:
        """Of elements on different sites, once for each value that they share."""
        holders = defaultdict(lambda: np.zeros(self.per_site.shape[1]))
        for element, keys in self.values.items():
            for key in keys & self.rare:
                holders[key] += self.per_site[element]
        return sum(own.sum() ** 2 - own @ own for own in holders.values())


def measure(manual: Manual) -> dict[tuple[str, int, int], tuple[float, float, float]]:
    """For each method, s and d: the reduction rate, and the recall of all pairs and of tight ones."""
    part, whole, tight, scale = manual.qualifying()
    weight = manual.copies_across(part, whole) * scale
    by_page = [
        (manual.copies.T @ csr_array((own, (part, whole)), shape=(len(manual.sets),) * 2) @ manual.copies).toarray()
        * manual.across
        for own in (scale, scale * tight)
    ]
    rare = {element: keys & manual.rare for element, keys in manual.values.items()}
    shares_value = [not rare[a].isdisjoint(rare[b]) for a, b in zip(part.tolist(), whole.tolist(), strict=True)]
    looked_up = (part == whole) | shares_value
    compared = np.outer(*[manual.copies.sum(axis=0)] * 2) * manual.across
    by_value = manual.pairs_with_a_rare_value()
    on_page = np.packbits(manual.copies.astype(bool).toarray(), axis=1)[whole]
    results = {}
    for hops in HOPS:
        paired = manual.paired(*hops, len(manual.links))
        recalls = (pairs[paired].sum() / pairs.sum() for pairs in by_page)
        results["plain", *hops] = (1 - compared[paired].sum() / compared.sum(), *recalls)
        paired = manual.paired(*hops, MOST_PARTNERS)
        # What is found between two copies holds for all their copies.
        on_partner = np.packbits((manual.copies @ csr_array(paired)).astype(bool).toarray(), axis=1)[part]
        found = looked_up | (on_partner & on_page).any(axis=1)
        recalls = (own[found].sum() / own.sum() for own in (weight, weight * tight))
        results["Samepage", *hops] = (1 - (compared[paired].sum() + by_value) / compared.sum(), *recalls)
    return results


def print_table(name: str, manual: Manual, results) -> None:
    print(f"\n{name}: {len(manual.links)} pages, {len(set(manual.sites.values()))} sites\n")
    print("| s | d | plain: reduction | all | tight | Samepage: reduction | all | tight |\n" + "| --- " * 8 + "|")
    for hops in HOPS:
        shares = (f"{share:.1%}" for method in ("plain", "Samepage") for share in results[method, *hops])
        print("|", " | ".join((*map(str, hops), *shares)), "|", flush=True)


def plot(measured, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure((9, 4.4), layout="constrained")
    panels = figure.subplots(1, len(measured), sharey=True)
    for axes, (name, results) in zip(panels, measured.items(), strict=True):
        for method, label, colour, marker in (
            ("plain", "Plain heuristic", "#c2571a", "s"),
            ("Samepage", "Samepage", "#1f6fb2", "o"),
        ):
            reduction, every, tight = np.array([results[method, *hops] for hops in HOPS]).T
            axes.scatter(tight, reduction, color=colour, marker=marker, label=f"{label}, tight pairs")
            axes.scatter(every, reduction, color="none", edgecolor=colour, marker=marker, label=f"{label}, all pairs")
        axes.scatter(0.85, 0.41, color="black", marker="*", s=90, label="The paper, on its own sites")
        axes.set(title=name, xlabel="Recall", xlim=(0, 1.02), ylim=(-0.02, 1.02))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("Element pairs never compared")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, help="write the plot to this file")
    path, measured = parser.parse_args().plot, {}
    for name, root in MANUALS.items():
        manual = Manual(root)
        measured[name] = measure(manual)
        print_table(name, manual, measured[name])
    if path:
        plot(measured, path)


if __name__ == "__main__":
    main()
