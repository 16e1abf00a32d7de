"""The end of a run: its record, its artifact and its alerts. If one fails, the rest go on."""

from collections.abc import Callable
from functools import partial

from prefect import Flow, get_client, get_run_logger
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.states import Crashed, State

from flows.lifecycle import alerts
from flows.lifecycle.artifact import publish_artifact
from flows.lifecycle.status_file import Status, Summary, record_ending, update_status
from warehouse.errors import one_line
from warehouse.project import Project
from warehouse.store.database import back_up, open_store
from warehouse.store.runs import Run, finish_run

CUT_SHORT = "A run was cut short. The published file is whole, and the next run takes up the work."


def announce(project: Project, run: Run | None, summary: Summary | None, is_replay: bool) -> None:
    duties: list[Callable[[], object]] = [partial(update_status, project, open_flow_run=None)]
    if summary:
        duties[:0] = [
            partial(_alert, project, summary),
            partial(_close_record, project, run, summary),
            partial(record_ending, project, summary, is_replay),
            partial(publish_artifact, project, run, summary),
            partial(_log, summary),
        ]
    for duty in duties:
        try:
            duty()
        except Exception as error:  # a full disk, say
            get_run_logger().warning("The run's end was not fully recorded: %s", one_line(error))


def _alert(project: Project, summary: Summary) -> None:
    if summary.verdict != "clean":
        text = "\n".join([summary.headline, *summary.problems])
        alerts.raise_alert(project, summary.verdict, text)
    for line in summary.drift:
        alerts.raise_alert(project, "drift", line)
    if summary.verdict != "failed":
        alerts.send_heartbeat()


def _close_record(project: Project, run: Run | None, summary: Summary) -> None:
    if run:
        with open_store(project) as store:
            finish_run(store, run, summary.verdict, summary.text)
    if summary.has_forecasts:  # or a disk fault before the next run would cost this one's work
        back_up(project, "published")


def _log(summary: Summary) -> None:
    for line in summary.notes:
        get_run_logger().info("Note: %s", line)
    for line in summary.problems + summary.drift:
        get_run_logger().warning("Needs attention: %s", line)


def close_cut_short_run(project: Project) -> None:
    """Mark a killed run as crashed in Prefect. We hold the lock, so any open run was killed."""
    if not (killed := Status.of(project).open_flow_run):
        return
    with get_client(sync_client=True) as client:
        for field in ("id", "parent_flow_run_id"):
            which = FlowRunFilter.model_validate({field: {"any_": [killed]}})
            for orphan in client.read_flow_runs(flow_run_filter=which):
                if orphan.state and not orphan.state.is_final():
                    client.set_flow_run_state(orphan.id, Crashed(message=CUT_SHORT), force=True)
                    if str(orphan.id) == killed:
                        alerts.raise_alert(project, "failed", CUT_SHORT)


def alert_on_crash(flow: Flow, flow_run: FlowRun, state: State) -> None:
    """Raise the alert for a run whose process died. Prefect calls this as a hook."""
    alerts.raise_alert(Project(flow_run.parameters.get("project", ".")), "failed", CUT_SHORT)
