"""`highseason status`. It never opens the store, which a run may be writing."""

from argparse import Namespace

from flows.cli.sql import show
from flows.lifecycle.status_file import Status
from warehouse.errors import HighseasonError
from warehouse.project import Project
from warehouse.published import open_published

SOURCES_SHOWN = 30
SOURCES = f"""
    select destination, source, status, strftime(last_month, '%Y-%m') as last_month,
        date_diff('month', source_status.last_month, current_date) - 1 as months_behind
    from source_status
    order by status in ('ok', 'off'), months_behind desc nulls last, destination, source
    limit {SOURCES_SHOWN}
"""


def status(options: Namespace) -> int:
    project = Project(options.project)
    state, troubles = Status.of(project), []
    is_running = project.is_locked
    if is_running:
        print("A run is in progress.")
    elif state.open_flow_run:
        troubles.append("The last run was cut short; start another with `highseason run`.")
    if last := state.last:
        print(f"Last run, {state.ended_at:%Y-%m-%d %H:%M} UTC: {last.verdict}. {last.headline}")
        troubles += last.problems + last.drift
        if last.verdict == "failed" and not last.problems:
            troubles.append("The last run failed; mend its cause, then `highseason run`.")
    if state.is_overdue and not is_running:
        troubles.append(
            f"The run due on {state.next_due:%Y-%m-%d} was missed; start `highseason serve`, "
            "or run it with `highseason run`."
        )
    elif state.next_due:
        print(f"Next run due: {state.next_due:%Y-%m-%d %H:%M} UTC")
    try:
        project.check_store_is_there()
        with open_published(project) as published:
            show(published.sql(SOURCES))
    except HighseasonError as error:
        troubles.append(str(error))
    for line in last.notes if last else ():
        print(f"Note: {line}")
    for line in troubles:
        print(f"Needs attention: {line}")
    return 1 if troubles else 0
