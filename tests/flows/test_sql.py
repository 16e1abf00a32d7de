"""`highseason sql` on a project with several destinations."""

import pytest

from tests.documents import ROOT
from tests.projects import highseason


@pytest.mark.parametrize("form", [[], ["--csv"]], ids=["table", "csv"])
def test_a_query_on_the_demo_prints_its_rows_and_says_that_they_are_simulated(demo, capsys, form):
    assert highseason(demo, "sql", "select destination from destinations", *form) == 0
    printed = capsys.readouterr()
    assert "simulated_cave" in printed.out
    assert "data is simulated" in printed.err


def test_no_code_reads_only_part_of_a_result():
    """DuckDB refuses some later queries on a connection with unread rows. Use `fetchall`."""
    sources = [path for folder in ("flows", "warehouse") for path in (ROOT / folder).rglob("*.py")]
    assert [path.name for path in sources if ".fetchone(" in path.read_text("utf-8")] == []
