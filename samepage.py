"""Samepage's Python API. Everything else in the distribution may change without notice."""

from constraints.dismissals import place_id
from constraints.findings import Finding, Quote
from constraints.kinds import Kind, State
from discovery.proposal import Proposal
from monitor.app import Monitor
from monitor.cycle.run import Cycle, run_cycle
from monitor.operations.actions import acknowledge, dismiss, mark_right, mark_stale, recheck, reopen, snooze
from monitor.operations.find import Found, find
from monitor.operations.oneoff import Result, diff, scan
from monitor.operations.preview import segment_url
from monitor.operations.proposals import accept, reject
from monitor.operations.queries import list_findings, list_proposals, list_records
from monitor.operations.status import Status, status
from monitor.store.findings import StoredFinding
from monitor.store.proposals import StoredProposal
from monitor.store.records import StoredRecord
from monitor.system.errors import SamepageError
from segmentation.record import Record

__all__ = [
    "Cycle",
    "Finding",
    "Found",
    "Kind",
    "Monitor",
    "Proposal",
    "Quote",
    "Record",
    "Result",
    "SamepageError",
    "State",
    "Status",
    "StoredFinding",
    "StoredProposal",
    "StoredRecord",
    "accept",
    "acknowledge",
    "diff",
    "dismiss",
    "find",
    "list_findings",
    "list_proposals",
    "list_records",
    "mark_right",
    "mark_stale",
    "place_id",
    "recheck",
    "reject",
    "reopen",
    "run_cycle",
    "scan",
    "segment_url",
    "snooze",
    "status",
]
