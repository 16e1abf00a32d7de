"""The monthly flow."""

from datetime import date
from typing import cast

from prefect import flow
from prefect.runtime import flow_run
from prefect.states import State

from flows.build import build
from flows.forecasting.model_settings import project_lineup, project_readers
from flows.ingest import ingest
from flows.lifecycle.announcement import alert_on_crash
from flows.lifecycle.run_scope import as_run
from flows.lifecycle.status_file import Summary
from flows.publish import publish
from flows.train import train
from warehouse import clock
from warehouse.project import Project
from warehouse.store.runs import Run


def _run_name() -> str:
    as_of = flow_run.parameters.get("as_of")
    return f"replay of {as_of}" if as_of else f"{clock.now():%Y-%m}"


@flow(name="highseason", flow_run_name=_run_name, on_crashed=[alert_on_crash])
def monthly(project: str = ".", as_of: date | None = None) -> State:
    """Fetch, build, train and publish. With `as_of`, replay that past date."""
    return as_run(_monthly, project, as_of)


def _monthly(project: Project, run: Run) -> Summary:
    # A typo in the models' settings should not wait for the downloads.
    project_lineup(project.settings)
    project_readers(project.settings)
    for stage in (ingest, build, train, publish):
        summary = stage(str(project.folder), run.run_id)
    return cast(Summary, summary)  # Prefect hands back the data of the state that a flow returns
