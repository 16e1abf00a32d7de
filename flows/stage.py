"""What every flow has in common: the lock, the run's record, and how it ends."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any, TypeVar

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import FailedRun
from prefect.states import Failed, State

from flows.status import write_status
from flows.summary import Summary
from warehouse.decisions import follow_renames
from warehouse.errors import HighseasonError, one_line
from warehouse.project import Project
from warehouse.runs import Run, continue_run, finish_run, load_run, start_run
from warehouse.store import back_up, open_store

T = TypeVar("T")
Body = Callable[[Project, Run], State | None]


def named_task(name: str, work: Callable[..., T], *arguments: Any) -> Task[[], T]:
    """Prefect never sees the arguments, so it neither copies nor caches by them."""

    def call() -> T:
        return work(*arguments)

    run_name = name.replace("{", "{{").replace("}", "}}")  # Prefect reads it as a template
    return task(call, name="step", task_run_name=run_name, cache_policy=NO_CACHE)


def step(name: str, work: Callable[..., T], *arguments: Any) -> T:
    return named_task(name, work, *arguments)()


def as_stage(body: Body, folder: str, run_id: int | None) -> State | None:
    """Do a stage of the monthly flow's run or, when it is started alone, of the open run."""
    if run_id is None:
        return as_run(body, folder, continue_run)
    project = Project(folder)
    try:
        with open_store(project) as store:
            run = load_run(store, run_id)
        return body(project, run)
    except Exception as error:
        return Failed(message=_explain(error))


def as_whole_run(body: Body, folder: str, as_of: date | None) -> State | None:
    return as_run(body, folder, partial(start_run, replay_of=as_of))


def as_run(body: Body, folder: str, begin: Callable[..., Run]) -> State | None:
    try:
        project = Project(folder)
    except HighseasonError as error:
        return Failed(message=_explain(error))
    with project.locked(lambda: get_run_logger().info("Waiting for another run to finish")):
        run = None
        try:
            with open_store(project):
                pass  # refuses a store that it must not touch, before the backup does
            back_up(project, "run")
            with open_store(project) as store:
                run = begin(store)
                write_status(project, run, None)
                places = project.settings.destinations.items()
                follow_renames(store, {k: d.renamed_from for k, d in places if d.renamed_from})
            return body(project, run)
        except Exception as error:
            summary = Summary("failed", _explain(error))
            _record_failure(project, run, summary)
            return Failed(message=summary.headline)


def _explain(error: Exception) -> str:
    if isinstance(error, FailedRun):  # a stage has explained it already
        return str(error)
    is_ours = isinstance(error, HighseasonError | OSError)
    get_run_logger().error(one_line(error), exc_info=not is_ours)
    return one_line(error)


def _record_failure(project: Project, run: Run | None, summary: Summary) -> None:
    try:
        write_status(project, run, summary)
        if run:
            with open_store(project) as store:
                finish_run(store, run, "failed", summary.headline)
    except Exception as error:  # a full disk, say; the next run closes the record
        get_run_logger().warning("The failure could not be recorded: %s", one_line(error))
