"""Reads labelled pairs, and the two builds of a site that each is about, from a folder of edit histories."""

import io
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.fit.builds import ORIGIN, Build, Labelled, PageVersion


def family_of(site: str) -> str:
    """Returns the start of a site's name, which the editions of one conference share, as they must share a fold."""
    return re.match(r"\d*[a-z]*", site)[0]


def labelled_builds(folder: Path) -> Iterator[tuple[Build, Build, list[Labelled]]]:
    """Yields the site before and after each labelled edit, with the pairs that are about it."""
    groups = defaultdict(list)
    for file in sorted(folder.glob("*pairs.json")):
        for pair in json.loads(file.read_text("utf-8")):
            held = pair["place"]["page"] if pair["origin"] == "together" else None
            patch = (pair["edit"]["page"], *pair["patch"]) if "patch" in pair else None
            edit, place = pair["edit"], pair["place"]
            sides = (ORIGIN + edit["page"], edit["was"], ORIGIN + place["page"], place["text"], place["old"])
            groups[pair["step"], held, patch].append(Labelled(pair["label"] == "stale", *sides, file.stem == "pairs"))
    with tempfile.TemporaryDirectory() as clone:

        def git(*arguments):
            return subprocess.check_output(["git", "-C", clone, *arguments])

        git("clone", "--quiet", "--bare", (folder / "history.bundle").resolve(), ".")
        commits = git("rev-list", "--reverse", "HEAD").decode().split()

        @cache
        def listing(step):
            entries = git("ls-tree", "-rz", commits[step]).decode().split("\0")[:-1]
            return {path: info.split()[2] for info, path in (entry.split("\t", 1) for entry in entries)}

        blobs = _blobs(git("cat-file", "--batch", "--batch-all-objects", "--unordered"))

        @cache
        def reading(path, blob):
            return PageVersion(path, blobs[blob])

        for (step, held, patch), pairs in groups.items():
            old, new = (
                {path: reading(path, blob) for path, blob in listing(at).items()} for at in (step - (not patch), step)
            )
            if held:
                new[held] = old[held]
            if patch:
                path, at, was, now = patch
                body = new[path].page.document.body
                new[path] = PageVersion(path, body[:at] + now.encode() + body[at + len(was) :])
            yield Build(old.values()), Build(new.values()), pairs


def _blobs(batch: bytes) -> dict[str, bytes]:
    """Splits the output of `git cat-file --batch` into its objects, by name."""
    found, stream = {}, io.BytesIO(batch)
    while header := stream.readline().split():
        found[header[0].decode()] = stream.read(int(header[2]) + 1)[:-1]
    return found
