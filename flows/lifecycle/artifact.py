"""A run's summary in the Prefect UI: its verdict, then sources, checks, scores and charts."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence

from prefect.artifacts import create_markdown_artifact

from flows.lifecycle.status_file import Summary
from flows.report.charts import fan_chart, standalone
from flows.report.publication import Publication
from warehouse.project import Project
from warehouse.published import open_published
from warehouse.store.checks import failed_checks
from warehouse.store.database import open_store
from warehouse.store.runs import Run

ROWS_SHOWN, CHARTS_SHOWN = 40, 6

SOURCES = """
    select destination, source, provider, status, strftime(last_month, '%Y-%m'), age_months
    from source_status order by status in ('ok', 'off'), destination, source
"""
LEADERBOARD = """
    select model, round(mase, 2), round(mape, 1), round(100 * coverage_80)::int, destinations
    from leaderboard
"""


def publish_artifact(project: Project, run: Run | None, summary: Summary) -> None:
    markdown = "\n\n".join(_sections(project, run, summary))
    create_markdown_artifact(markdown, "summary", summary.verdict.title())


def _sections(project: Project, run: Run | None, summary: Summary) -> Iterator[str]:
    yield f"# {summary.verdict.title()}"
    yield _plain(summary.headline)
    if not summary.has_forecasts:
        yield "Nothing was published. Whatever was published before stays in place."
    for title, lines in (("To do", summary.problems + summary.drift), ("Notes", summary.notes)):
        if lines:
            yield f"## {title}"
            yield "\n".join(f"- {_plain(line)}" for line in lines)
    failed = []
    if run:
        with open_store(project) as store:
            failed = failed_checks(store, run)
    checks = _table("Failed checks", ["Destination", "Of", "Check", "Offending rows"], failed)
    if not summary.has_forecasts:
        yield from checks
        return
    with open_published(project) as published:
        columns = ["Destination", "Source", "From", "Status", "Last month", "Months behind"]
        yield from _table("Sources", columns, published.execute(SOURCES).fetchall())
        yield from checks
        columns = ["Model", "MASE", "MAPE, %", "Within 80% interval, %", "Destinations"]
        yield from _table("Backtests", columns, published.execute(LEADERBOARD).fetchall())
        places = Publication(published, CHARTS_SHOWN).places
    for place in filter(lambda place: place.forecasts, places):
        chart = b64encode(standalone(fan_chart(place)).encode()).decode()
        yield f"## {_plain(place.name)}"
        yield f"![Counts and forecast](data:image/svg+xml;base64,{chart})"


def _table(title: str, columns: Sequence[str], rows: Sequence[Iterable[object]]) -> Iterator[str]:
    if not rows:
        return
    cells = [
        ["" if cell is None else _plain(str(cell)) for cell in row] for row in rows[:ROWS_SHOWN]
    ]
    yield f"## {title}"
    yield "\n".join(f"| {' | '.join(row)} |" for row in [columns, ["---"] * len(columns), *cells])
    if len(rows) > ROWS_SHOWN:
        yield f"{len(rows) - ROWS_SHOWN:,} more rows are in the published tables."


def _plain(text: str) -> str:
    """Escape Markdown, except for `highseason` commands, which are set as code."""
    parts = re.split(r"(`highseason [^`|]*`)", " ".join(text.split()))
    parts[::2] = [
        re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", p) for p in parts[::2]
    ]
    return "".join(parts)
