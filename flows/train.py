"""The train flow: refit every model, backtest, combine, and gate the forecasts."""

from collections import Counter
from typing import cast
from uuid import UUID

from prefect import flow, get_run_logger
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.states import State

from flows.build import ensure_features
from flows.console import every_few_seconds
from flows.forecasting.compute import project_runner
from flows.forecasting.inputs import admit, load_archive, load_standings
from flows.forecasting.model_settings import project_lineup, project_readers
from flows.forecasting.results import Results
from flows.lifecycle.run_scope import as_stage, step
from models.backtest.fitting import Fitting, Lineup
from models.backtest.forum_signals import read_forums
from models.backtest.plan import make_plans
from warehouse.project import Project
from warehouse.store.database import open_store
from warehouse.store.runs import Run


@flow(name="train", flow_run_name="train")
def train(project: str = ".", run_id: int | None = None) -> State:
    """Refit and backtest every model on the feature tables."""
    return as_stage(_train, project, run_id)


def _train(project: Project, run: Run) -> None:
    settings = project.settings
    lineup, readers = project_lineup(settings, project.folder), project_readers(settings)
    ensure_features(project, run)
    archive = load_archive(project, run.as_of)
    horizons, turned_away = admit(project, archive)
    results = Results(settings, run, archive, load_standings(project), turned_away)
    with project_runner(project, run.is_replay) as runner:
        plans = make_plans(archive, horizons, settings.budget)
        plans, readings, runs = step("read forum titles", read_forums, plans, readers, runner)
        fitting = step("read each history", Fitting, plans, runner, runs)
        progress = cast(UUID, create_progress_artifact(0, description="Models fitted"))
        for done, name in enumerate(lineup, start=1):
            step(f"fit {name}", _fit, fitting, lineup, name)
            update_progress_artifact(progress, 100 * done / len(lineup))
        step("combine and gate", results.gather, fitting, lineup, horizons, readings)
    with open_store(project) as store:
        results.save(store)


def _fit(fitting: Fitting, lineup: Lineup, name: str) -> None:
    logger = get_run_logger()
    fitting.runner.on_progress = every_few_seconds(
        lambda done, total: logger.info("%s: %d of %d jobs", name, done, total)
    )
    fitting.fit({name: lineup[name]})
    runs = [run for run in fitting.runs.values() if run.model == name]
    statuses = ", ".join(f"{n} {status}" for status, n in Counter(r.status for r in runs).items())
    fits, reused = sum(run.fits for run in runs), sum(run.reused_fits for run in runs)
    if runs:
        logger.info("%s: %s (%d fits, %d reused)", name, statuses, fits, reused)
