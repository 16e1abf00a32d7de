"""The publish flow: dbt makes and tests the marts, then one rename publishes them."""

from dataclasses import replace

from prefect import flow, get_run_logger
from prefect.states import State

from flows.build import ensure_features, run_dbt
from flows.lifecycle.run_scope import as_stage, step
from flows.lifecycle.status_file import Summary
from flows.lifecycle.summary import summarise
from flows.report.page import write_report
from warehouse import publishing
from warehouse.dbt import manifest
from warehouse.errors import one_line
from warehouse.project import Project
from warehouse.store.database import open_store
from warehouse.store.runs import Run, finish_run


@flow(name="publish", flow_run_name="publish")
def publish(project: str = ".", run_id: int | None = None) -> State:
    """Check the marts, replace warehouse.duckdb and write the report."""
    return as_stage(_publish, project, run_id)


def _publish(project: Project, run: Run) -> Summary:
    ensure_features(project, run)
    run_dbt(project, run, "results")
    summary = summarise(project, run)
    if not summary.has_forecasts:
        return summary
    with open_store(project) as store:
        finish_run(store, run, summary.verdict, summary.text)
    if kept := step("swap warehouse.duckdb", publishing.publish, project, run, manifest(project)):
        note = f"warehouse.duckdb was changed or open for writing; it is kept as {kept.name}"
        summary = replace(summary, notes=[*summary.notes, note])
    try:
        step("write the report", write_report, project)
        get_run_logger().info("The report is %s", project.reports / "latest.html")
    except Exception as error:  # the tables are published all the same
        problems = [*summary.problems, f"the report was not written: {one_line(error)}"]
        verdict = "degraded" if summary.verdict == "clean" else summary.verdict
        summary = replace(summary, verdict=verdict, problems=problems)
    return summary
