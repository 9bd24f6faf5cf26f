"""Fits the weights by which pages are matched with sources, or scores the product on sheets that were kept out.

    python -m benchmarks.sources fit|score SHEETS HISTORIES

SHEETS is a folder of labelled sheets, as `sheets.py` describes. HISTORIES has the edit history of each of their sites.
"""

import argparse
from pathlib import Path

from benchmarks.sources.fit import fit_weights
from benchmarks.sources.score import score_sheets
from benchmarks.sources.sheets import labelled_sheets

JOBS = {"fit": fit_weights, "score": score_sheets}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("sheets", type=Path)
    parser.add_argument("histories", type=Path)
    args = parser.parse_args()
    JOBS[args.job](list(labelled_sheets(args.sheets, args.histories)))
