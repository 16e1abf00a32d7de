"""The build flow: dbt makes and tests the feature tables."""

from prefect import flow, get_run_logger
from prefect.states import Completed, Failed, State

from flows.forecasting.inputs import calendar_table
from flows.lifecycle.run_scope import as_stage, named_task, step
from warehouse import clock
from warehouse.dbt import Node, Stage, begin_build, build_stage, is_built_for, raise_if_failed
from warehouse.project import Project
from warehouse.store.runs import Run


@flow(name="build", flow_run_name="build")
def build(project: str = ".", run_id: int | None = None) -> State:
    """Build the checked feature tables from the store."""
    return as_stage(build_features, project, run_id)


def build_features(project: Project, run: Run) -> None:
    begin_build(project, run, calendar_table(project.settings, clock.now().date()))
    run_dbt(project, run, "features")


def ensure_features(project: Project, run: Run) -> None:
    """A later stage that is started alone must not work from another run's tables."""
    if not is_built_for(project, run):
        build_features(project, run)


def run_dbt(project: Project, run: Run, stage: Stage) -> None:
    nodes = step(f"dbt build {stage}", build_stage, project, run, stage)
    for node in nodes:
        if node.status != "skipped":
            named_task(f"dbt {node.kind} {node.name}", _state_of, node)(return_state=True)
    raise_if_failed(nodes)
    tests = sum(node.kind != "model" for node in nodes)
    get_run_logger().info(
        "dbt built %d %s tables; %d tests passed", len(nodes) - tests, stage, tests
    )


def _state_of(node: Node) -> State:
    return (
        Failed(message=node.message)
        if node.has_failed
        else Completed(message=f"{node.seconds:.2f} s")
    )
