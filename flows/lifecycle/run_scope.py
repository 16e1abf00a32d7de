"""What every flow has in common: the lock, the run's record, and how it ends."""

from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from prefect import Task, get_run_logger
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import FailedRun
from prefect.runtime import flow_run
from prefect.states import Completed, Failed, State

from flows.lifecycle.announcement import announce, close_cut_short_run
from flows.lifecycle.status_file import Summary, update_status
from warehouse.errors import HighseasonError, one_line
from warehouse.project import Project
from warehouse.store.database import back_up, open_store
from warehouse.store.decisions import follow_renames
from warehouse.store.runs import Run, continue_run, load_run, start_run

T = TypeVar("T")
Body = Callable[[Project, Run], Summary | None]  # only publishing has a verdict


def named_task(name: str, work: Callable[..., T], *arguments: Any) -> Task[[], T]:
    """Wrap a call as a task, hiding its arguments so that Prefect neither copies nor hashes."""

    def call() -> T:
        return work(*arguments)

    run_name = name.replace("{", "{{").replace("}", "}}")  # Prefect reads it as a template
    return Task(call, name="step", task_run_name=run_name, cache_policy=NO_CACHE)


def step(name: str, work: Callable[..., T], *arguments: Any) -> T:
    return named_task(name, work, *arguments)()


def as_stage(body: Body, folder: str, run_id: int | None) -> State:
    """Run one stage of the run `run_id` or, if that is None, of the open run or a new one."""
    if run_id is None:
        return as_run(body, folder, continues=True)
    project = Project(folder)
    try:
        with open_store(project) as store:
            run = load_run(store, run_id)
        return Completed(data=body(project, run))
    except Exception as error:
        return Failed(message=_explain(error))


def as_run(body: Body, folder: str, as_of: date | None = None, continues: bool = False) -> State:
    try:
        project = Project(folder)
    except HighseasonError as error:
        return Failed(message=_explain(error))
    with project.locked(lambda: get_run_logger().info("Waiting for another run to finish")):
        run = None
        try:
            close_cut_short_run(project)
            update_status(project, open_flow_run=flow_run.id)
            run = _begin(project, as_of, continues)
            summary = body(project, run)
        except Exception as error:
            summary = Summary("failed", _explain(error))
        announce(project, run, summary, is_replay=as_of is not None)
    if summary is None:
        return Completed()
    if summary.verdict == "failed":
        return Failed(message=summary.text)
    return Completed(name=summary.verdict.title(), message=summary.text)


def _begin(project: Project, as_of: date | None, continues: bool) -> Run:
    update_status(project, timetable=project.settings.schedule)
    project.remove_drafts()
    with open_store(project):
        pass  # refuses a store that it must not touch, before the backup does
    back_up(project, "run")
    with open_store(project) as store:
        run = continue_run(store) if continues else start_run(store, as_of)
        places = project.settings.destinations.items()
        follow_renames(store, {k: d.renamed_from for k, d in places if d.renamed_from})
    return run


def _explain(error: Exception) -> str:
    if isinstance(error, FailedRun):  # a stage has explained it already
        return str(error)
    is_ours = isinstance(error, HighseasonError | OSError)
    get_run_logger().error(one_line(error), exc_info=not is_ours)
    return one_line(error)
