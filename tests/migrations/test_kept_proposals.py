import lzma
from pathlib import Path

from monitor.cycle.discover import discover
from monitor.cycle.indexing import index_pages
from monitor.store.proposals import proposals
from tests.migrations.story import CONFIG
from tests.support.installation import Installation


def test_the_proposals_of_a_released_database_keep_their_ids_and_states(tmp_path):
    released = Path(__file__).with_name("format-0001.db.xz")
    (tmp_path / "samepage.db").write_bytes(lzma.decompress(released.read_bytes()))

    def stored():
        """Leaves out the proposals of a bare heading and of plain prose, which are no longer made."""
        with monitor.store.read() as db:
            rows = [(row.id, row.state, row.proposal.quotes[0].text) for row in db.execute(proposals.select())]
        return [row for row in rows if " " in row[2] and not row[2].startswith("Our campus")]

    with Installation(tmp_path, CONFIG).monitor as monitor:
        before = stored()
        index_pages(monitor)
        discover(monitor)
        assert {state for _, state, _ in before} == {"open", "withdrawn", "accepted", "rejected"}
        assert stored() == before
