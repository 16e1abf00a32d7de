"""A run's verdict, in words that say what to do."""

from flows.console import grouped
from flows.lifecycle.status_file import Summary
from warehouse.dbt import open_build
from warehouse.project import Project
from warehouse.store.runs import Run, Verdict


def summarise(project: Project, run: Run) -> Summary:
    """Judge a run from the tables that it is about to publish."""
    with open_build(project) as build:
        messages = "select destination, message from main_unpublished.run_messages"
        problems, notes = (
            grouped(build.execute(f"{messages} where {kind} order by priority, 1, 2").fetchall())
            for kind in ("is_problem", "not is_problem")
        )
        [(fresh, standing)] = build.execute(
            "select count_if(is_renewed), count_if(has_forecast) "
            "from main_unpublished.run_outcomes where not is_group"
        ).fetchall()
        [(shows_replays, shown_as_of)] = build.execute(
            "select shows_replays, shown_as_of from settings.run"
        ).fetchall()
        drifting = build.execute(
            "select destination from destinations where is_drifting"
        ).fetchall()

    through = project.settings.last_month(run.as_of).strftime("%B %Y")
    headline = (
        f"Forecast {fresh} of {len(project.settings.destinations)} destinations through {through}."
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
