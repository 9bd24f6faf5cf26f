"""Works out the repair of a finding and shows it as a diff or as excerpts. Nothing here changes a file."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from constraints.dismissals import place_id
from constraints.edited import differing_spans, differing_units
from constraints.findings import Quote
from constraints.repair.correction import Current, Unrepairable
from constraints.repair.patch import patch
from discovery.sources.matching import AT_MOST_IF_SIBLING
from monitor.app import Monitor
from monitor.cycle.repair import files
from monitor.findings.snapshot import Snapshot, snapshot_of
from monitor.store.findings import LIVE, StoredFinding, get_finding
from monitor.store.repairs import written_to
from monitor.store.sites import site_state
from monitor.system.errors import SamepageError
from pages.document import Document, is_source
from pages.message import Message, say
from pages.page import Page, Span

CURRENT_PAGES = 3  # this many are read to see how the new text is meant; the others say the same
AROUND = 80  # characters of the same line that are shown on each side of a change
_WORD_OR_SIGN = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Patch:
    """The correction of one page."""

    url: str
    name: str  # the file's own path under the site's root, past any symbolic links
    old: Document
    new: bytes
    path: Path | None = None
    refusal: Message | None = None  # why it can be shown but not written

    @property
    def diff(self) -> str:
        """The unified diff as text, for people to read."""
        return _diff(self.name, self.old.decode()[1], replace(self.old, body=self.new).decode()[1])

    @property
    def raw_diff(self) -> bytes:
        """The unified diff in the file's own encoding, for `patch` and `git apply`."""
        old, new = (body.decode(errors="surrogateescape") for body in (self.old.body, self.new))
        return _diff(self.name, old, new).encode(errors="surrogateescape")


class Declined(NamedTuple):
    """A stale page for which no correction can be worked out."""

    url: str
    reason: Message


@dataclass(frozen=True, slots=True)
class Repair:
    """The corrections of a finding's stale pages."""

    patches: list[Patch] = field(default_factory=list)
    declined: list[Declined] = field(default_factory=list)

    @property
    def can_apply(self) -> bool:
        return any(not each.refusal for each in self.patches)


def plan_repair(monitor: Monitor, finding_id: int, urls: Collection[str] | None = None) -> Repair:
    """Plans the repair of a finding on the stale pages with these addresses and the places with these ids, or all."""
    with snapshot_of(monitor) as snapshot:
        stored = get_finding(snapshot.db, finding_id)
        if stored.state not in LIVE:
            raise SamepageError(f"Finding {finding_id} is {stored.state}, so there is nothing to repair.")
        if strangers := set(urls or ()) - {name for q in stored.finding.stale for name in (q.url, place_id(q))}:
            raise SamepageError(
                f"Finding {finding_id} has no stale place on {min(strangers)}. "
                f"List its places with: samepage findings {finding_id}"
            )
        return repair_of(snapshot, stored, urls)


def repair_of(snapshot: Snapshot, stored: StoredFinding, urls: Collection[str] | None = None) -> Repair:
    """Plans the repair of a finding from the pages in the snapshot."""
    current = [Current(quote, snapshot.page(quote.url)) for quote in stored.finding.current[:CURRENT_PAGES]]
    stale: dict[str, list[Quote]] = defaultdict(list)
    repair = Repair()
    for quote in stored.finding.stale:
        is_named = urls is not None and place_id(quote) in urls
        if not (is_named or urls is None or quote.url in urls):
            continue
        if is_source(stored.finding.key) and (quote.probability or 1) <= AT_MOST_IF_SIBLING and not is_named:
            command = f"samepage fix {stored.id} --place {place_id(quote)}"
            reason = say(
                "“{text}” may be about a like thing that the source lacks. If it is stale, run: {command}",
                text=quote.marked[0],
                command=command,
            )
            repair.declined.append(Declined(quote.url, reason))
        else:
            stale[quote.url].append(quote)
    for url, quotes in stale.items():
        try:
            if not (page := snapshot.page(url)):
                raise Unrepairable(say("The page cannot be read."))
            target = _target(snapshot, stored.id, page)
            page = page if target.old == page.document else Page(target.old)
            repair.patches.append(replace(target, new=patch(page, quotes, current)))
        except Unrepairable as error:
            repair.declined.append(Declined(url, error.reason))
    return repair


def _target(snapshot: Snapshot, finding_id: int, page: Page) -> Patch:
    """Starts a patch from the page's file or, where no file may be written, from the page as it was crawled."""
    site = snapshot.site_of(page.url)
    prefix = (site_state(snapshot.db, site.name).prefix or site.prefix) if site else ""
    names = files.file_names(page.url, prefix)
    known = _known_contents(snapshot, page)
    try:
        name, path, body = _file(files.root_of(site), names, known)
    except Unrepairable as error:
        return Patch(page.url, names[0], page.document, b"", refusal=error.reason)
    if finding_id in known[files.digest(body)]:
        raise Unrepairable(say("{name} is already repaired. The next check will see that.", name=name))
    return Patch(page.url, name, replace(page.document, body=body), b"", path)


def _known_contents(snapshot: Snapshot, page: Page) -> dict[str, set[int]]:
    """Maps the digests of the page, as crawled and as repaired since, to the findings that are repaired in each."""
    known: dict[str, set[int]] = {files.digest(page.document.body): set()}
    for written in reversed(written_to(snapshot.db, page.url)):
        if written.before in known and not written.undone:
            known.setdefault(written.after, known[written.before] | {written.finding})
    return known


def _file(root: Path, names: list[str], known: dict[str, set[int]]) -> tuple[str, Path, bytes]:
    """Finds the file, among these names, whose digest is a known one. Returns its name, path and bytes."""
    others = []
    for name in names:
        path = files.inside(root, name)
        if (body := files.read(path)) is None:
            continue
        if files.digest(body) in known:
            # `git apply` refuses a name that leads through a symbolic link.
            return path.relative_to(os.path.realpath(root)).as_posix(), path, body
        others.append(name)
    if others:
        raise Unrepairable(say("{name} differs from the page that was crawled.", name=others[0]))
    raise Unrepairable(say("There is no file {name} under {root}.", name=names[0], root=str(root)))


def _diff(name: str, old: str, new: str) -> str:
    label = f"{name}\t" if " " in name else name  # `patch` takes a name up to a tab, or else up to a space
    lines = unified_diff(list(_lines(old)), list(_lines(new)), f"a/{label}", f"b/{label}")
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(text: str) -> Iterator[str]:
    """Splits at line feeds alone, as `patch` does. `splitlines` also splits at other characters."""
    return (match.group() for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


class MarkupChange(NamedTuple):
    """A stretch of the source before and after the repair, with what differs in each."""

    line: int  # where it starts before the repair, counted from 1
    old: str
    old_marks: list[Span]
    new: str
    new_marks: list[Span]


def source_changes(patch: Patch) -> list[MarkupChange]:
    """Lists a patch's changes as excerpts, however long the lines are. Changes that are close share one."""
    old, new = patch.old.decode()[1], replace(patch.old, body=patch.new).decode()[1]
    changes = []
    stretches = differing_units(_WORD_OR_SIGN.findall(old), _WORD_OR_SIGN.findall(new), joined_within=2 * AROUND)
    for (start, end), (new_start, new_end) in stretches:
        before, after = _line_before(old, start), _line_after(old, end)
        was, now = before + old[start:end] + after, before + new[new_start:new_end] + after
        marks = differing_spans(was, now)
        line = old.count("\n", 0, start) + 1
        changes.append(MarkupChange(line, was, [span for span, _ in marks], now, [span for _, span in marks]))
    return changes


def _line_before(text: str, position: int) -> str:
    start = text.rfind("\n", 0, position) + 1
    return text[start:position] if position - start <= AROUND else "…" + text[position - AROUND : position]


def _line_after(text: str, position: int) -> str:
    rest = text[position : position + AROUND + 1].partition("\n")[0].removesuffix("\r")
    return rest if len(rest) <= AROUND else rest[:AROUND] + "…"
