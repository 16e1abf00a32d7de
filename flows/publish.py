"""The publish flow: dbt makes and tests the marts, then one rename publishes them."""

from prefect import flow, get_run_logger
from prefect.states import Completed, State

from flows.build import ensure_features, run_dbt
from flows.stage import as_stage, step
from flows.status import write_status
from flows.summary import summarise
from warehouse import publishing
from warehouse.errors import HighseasonError
from warehouse.project import Project
from warehouse.runs import Run, finish_run
from warehouse.store import open_store
from warehouse.tables import manifest


@flow(name="publish", flow_run_name="publish")
def publish(project: str = ".", run_id: int | None = None) -> State | None:
    """Check the marts and replace warehouse.duckdb."""
    return as_stage(_publish, project, run_id)


def _publish(project: Project, run: Run) -> State:
    ensure_features(project, run)
    run_dbt(project, run, "results")
    summary = summarise(project, run)
    if not summary.has_forecasts:
        raise HighseasonError(summary.text)
    with open_store(project) as store:
        finish_run(store, run, summary.verdict, summary.text)
    run_dbt(project, run, "operations")
    if set_aside := step(
        "swap warehouse.duckdb", publishing.publish, project, run, manifest(project)
    ):
        get_run_logger().warning(
            "%s had been changed or was open for writing; it is kept as %s",
            project.published_file.name,
            set_aside.name,
        )
    write_status(project, run, summary)
    if summary.verdict == "failed":
        raise HighseasonError(summary.text)
    return Completed(name=summary.verdict.title(), message=summary.text)
