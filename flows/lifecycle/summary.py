"""A run's verdict, in words that say what to do."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from flows.lifecycle.status_file import Summary
from warehouse.dbt import open_build
from warehouse.project import Project
from warehouse.store.database import open_store
from warehouse.store.runs import Run, Verdict

NAMES_SHOWN = 3
LINES_SHOWN = 20

# What is worth knowing, though nothing is wrong. Each gives destinations and a message.
NOTES = (
    "select destination, source || ': ' || message from source_status where status = 'off'",
    """
    select destination, 'its counts are ' || age_months || ' months behind; add the newer '
        || 'ones or, if they always come this late, set `lag`'
    from source_status join settings.sources using (destination, source)
    where source = 'visitors' and age_months > lag + 2 order by all
    """,
    "select destination, note from forecast_notes where not needs_attention",
)


def grouped(messages: Iterable[Sequence[str]]) -> list[str]:
    """One line for each distinct message, naming the destinations that have it."""
    owners = defaultdict(list)
    for destination, message in messages:
        owners[message].append(destination)
    lines = []
    for message, keys in owners.items():
        more = f" and {len(keys) - NAMES_SHOWN} more" if len(keys) > NAMES_SHOWN else ""
        lines.append(f"{', '.join(keys[:NAMES_SHOWN])}{more}: {message}")
    if len(lines) > LINES_SHOWN:
        lines[LINES_SHOWN:] = [f"{len(lines) - LINES_SHOWN} more like these are in the tables"]
    return lines


def summarise(project: Project, run: Run) -> Summary:
    """Judge a run from the tables that it is about to publish."""
    with open_store(project) as store:
        outcomes = store.execute(
            "select destination, reason from store.outcomes where run_id = ? order by all",
            [run.run_id],
        ).fetchall()
    with open_build(project) as build:

        def lines(query: str, *parameters: object) -> list[str]:
            return grouped(build.execute(query, parameters).fetchall())

        [(standing, shows_replays, shown_as_of)] = build.execute(
            "select (select count(run_id) from destinations), shows_replays, shown_as_of "
            "from settings.run"
        ).fetchall()
        if not outcomes:  # publishing was started alone
            query = "select destination, reason from destinations where run_id is not null"
            outcomes = build.execute(f"{query} or reason is not null").fetchall()
        unforecast = {key: reason for key, reason in outcomes if reason}
        problems = grouped((key, f"no new forecast, as {why}") for key, why in unforecast.items())
        problems += lines(
            """
            select destination, source || ': ' || message from source_status
            where status in ('failed', 'quarantined', 'retracted', 'unfinished')
                and not (source = 'visitors' and status != 'retracted')
            """
        )
        problems += lines(
            "select destination, model || ' failed: ' || reason from model_runs "
            "where run_id = ? and failed_fits > 0",
            run.run_id,
        )
        problems += lines("select destination, note from forecast_notes where needs_attention")
        notes = [line for query in NOTES for line in lines(query)]
        drifting = build.execute(
            "select destination from destinations where is_drifting"
        ).fetchall()

    keys = project.settings.destinations
    fresh = sum(key in keys and key not in unforecast for key, _ in outcomes)
    headline = (
        f"Forecast {fresh} of {len(keys)} destinations through December {run.as_of.year + 1}."
    )
    if not fresh:
        headline = "No destination got a new forecast." + (
            " The last ones stay published, marked stale." if standing else ""
        )
    if run.is_replay:
        headline = f"Replay of {run.as_of}. {headline}"
    if run.is_replay and (not shows_replays or shown_as_of > run.as_of):
        notes.append("This replay is in forecast_history; a later forecast stays in forecasts.")
    if project.settings.simulated:
        headline = f"Simulated data. {headline}"
    verdict: Verdict = "failed" if not fresh else "degraded" if problems else "clean"
    return Summary(verdict, headline, problems, [key for (key,) in drifting], notes, standing > 0)
