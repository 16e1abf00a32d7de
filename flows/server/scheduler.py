"""Keep a project's schedule: start its runs, make up missed ones, and send the heartbeat."""

import asyncio
import signal
from contextlib import chdir, suppress
from hashlib import sha256
from uuid import UUID

from prefect import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from flows.build import build
from flows.ingest import ingest
from flows.lifecycle import alerts
from flows.lifecycle.status_file import Status
from flows.monthly import monthly
from flows.publish import publish
from flows.train import train
from warehouse import clock
from warehouse.errors import HighseasonError, one_line
from warehouse.project import Project

ROUND_SECONDS = 300  # between heartbeats and checks for a missed run; a judgement
# Failed health checks in a row, after which `serve` ends for a supervisor to restart; a judgement.
SILENT_ROUNDS = 3


def keep_schedule(project: Project) -> None:
    """Serve the project's deployments until a signal comes or the server stops answering."""
    # Prefect imports a flow with the working folder first on the path, where a user's own
    # `models` or `flows` would hide ours.
    empty = project.private / "serving"
    empty.mkdir(exist_ok=True)
    with chdir(empty), suppress(asyncio.CancelledError):
        asyncio.run(_keep(project))
    print("Stopped.")


async def _keep(project: Project) -> None:
    runner = Runner(name="highseason", limit=1, pause_on_shutdown=False)
    deployment_ids = [await runner.aadd_deployment(each) for each in _deployments(project)]
    due = project.settings.schedule.next_after(clock.now())
    print(f"The next scheduled run is on {due:%Y-%m-%d at %H:%M} UTC. Ctrl-C stops.", flush=True)
    async with asyncio.TaskGroup() as tasks:
        running = tasks.create_task(runner.start())
        watching = tasks.create_task(_watch(project, deployment_ids[0]))
        await asyncio.sleep(0)  # the runner sets its own handler first
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, watching.cancel)
        await asyncio.wait([running, watching], return_when=asyncio.FIRST_COMPLETED)
        watching.cancel()
        await runner.astop()
    if not watching.cancelled():
        raise HighseasonError(f"the Prefect server has stopped answering: {watching.result()}")


def _deployments(project: Project) -> list[RunnerDeployment]:
    # Two projects on one server must not take over each other's deployments.
    digest = sha256(bytes(project.folder)).hexdigest()[:6]
    name = "".join(c if c.isalnum() else "-" for c in project.folder.name) + f"-{digest}"
    timetable = Cron(project.settings.schedule.cron, timezone="UTC")
    return [
        RunnerDeployment.from_flow(
            flow,
            name,
            schedule=timetable if flow is monthly else None,
            parameters={"project": str(project.folder)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for flow in (monthly, ingest, build, train, publish)
    ]


async def _watch(project: Project, deployment_id: UUID) -> str:
    """Send heartbeats and start missed runs until the server is gone, then return the cause."""
    silent, made_up_for = 0, set()
    async with get_client() as client:
        while True:
            if error := await client.api_healthcheck():
                if (silent := silent + 1) == SILENT_ROUNDS:
                    return one_line(error)
            else:
                silent, status = 0, Status.of(project)
                await asyncio.to_thread(alerts.send_heartbeat)
                is_owed = status.is_overdue or not status.last_live_at or status.open_flow_run
                if is_owed and status.next_due not in made_up_for and not project.is_locked:
                    made_up_for.add(status.next_due)
                    await _make_up(project, status, deployment_id)
            await asyncio.sleep(ROUND_SECONDS)


async def _make_up(project: Project, status: Status, deployment_id: UUID) -> None:
    if status.is_overdue:
        message = f"The run due on {status.next_due:%Y-%m-%d} was missed, and starts now."
        await asyncio.to_thread(alerts.raise_alert, project, "missed", message)
    print("Starting a run now, as none has finished since it was due.", flush=True)
    async with get_client() as client:
        await client.create_flow_run_from_deployment(deployment_id)
