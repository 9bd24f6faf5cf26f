"""Draws the first table of docs/performance.md, so that the picture cannot disagree with it."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
COLOURS = ("#1f6fb2", "#c2571a", "#3d8b5f")


def main() -> None:
    table = re.search(r"(?:^\|.*\n)+", (DOCS / "performance.md").read_text(), re.M)[0]
    head, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines())
    rows = [row for row in rows if "×" in row[1] and "edited" not in row[0]]
    figure = Figure((8, 3.8), layout="constrained")
    axes = figure.subplots()
    for number, (manual, colour) in enumerate(zip(head[2:], COLOURS, strict=True)):
        ratios = [float(re.search(r"([\d.]+)×", row[2 + number])[1]) for row in rows]
        bars = axes.barh(
            [at + (number - 1) * 0.26 for at in range(len(rows))], ratios, 0.24, color=colour, label=manual
        )
        axes.bar_label(bars, fmt="%.1f×", label_type="center", color="white")
    for at, row in enumerate(rows):
        axes.vlines(float(row[1].partition("×")[0]), at - 0.42, at + 0.42, "black", label="goal" * (not at))
    axes.set(yticks=range(len(rows)), yticklabels=[row[0] for row in rows], xlabel="Speed against the peer")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(DOCS / "images/performance.png", dpi=110)


if __name__ == "__main__":
    main()
