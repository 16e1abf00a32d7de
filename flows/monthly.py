"""The monthly flow."""

from datetime import date

from prefect import flow
from prefect.runtime import flow_run
from prefect.states import Completed, State

from flows.build import build
from flows.ingest import ingest
from flows.model_settings import project_lineup, project_readers
from flows.publish import publish
from flows.stage import as_whole_run
from flows.train import train
from warehouse import clock
from warehouse.project import Project
from warehouse.runs import Run


def _run_name() -> str:
    as_of = flow_run.parameters.get("as_of")
    return f"replay of {as_of}" if as_of else f"{clock.now():%Y-%m}"


@flow(name="highseason", flow_run_name=_run_name)
def monthly(project: str = ".", as_of: date | None = None) -> State | None:
    """Fetch, build, train and publish. With `as_of`, replay that past date."""
    return as_whole_run(_monthly, project, as_of)


def _monthly(project: Project, run: Run) -> State:
    # A typo in the models' settings should not wait for the downloads.
    project_lineup(project.settings)
    project_readers(project.settings)
    for stage in (ingest, build, train, publish):
        state = stage(str(project.folder), run.run_id, return_state=True)
        state.result()
    return Completed(name=state.name, message=state.message)
