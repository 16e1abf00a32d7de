"""`highseason run`: start a flow from the terminal."""

import logging
import os
from argparse import Namespace
from datetime import date
from pathlib import Path
from pkgutil import resolve_name

from flows.console import say_waiting
from flows.server.connection import prefect_server
from warehouse.errors import HighseasonError
from warehouse.project import Project


def run(options: Namespace) -> None:
    run_flow(Project(options.project), options.as_of, options.stage)


def run_flow(project: Project, as_of: date | None = None, stage: str | None = None) -> None:
    _ = project.settings  # a typo should not wait for a server
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
    with project.locked(say_waiting), prefect_server(project) as server:
        flow = resolve_name(f"flows.{stage or 'monthly'}:{stage or 'monthly'}")
        if server:  # it has been starting meanwhile
            server.wait()
        _echo_our_logs()
        parameters = {"as_of": as_of} if as_of else {}
        state = flow(str(project.folder), **parameters, return_state=True)
    if not state.is_completed():
        raise HighseasonError(state.message)
    print(f"{state.name}. {state.message or ''}".rstrip(), flush=True)


def _echo_our_logs() -> None:
    """Print our flows' log lines to the terminal, without Prefect's own."""
    here = str(Path(__file__).parents[1])
    handler = logging.StreamHandler()
    # An error ends the run, and is then printed once, as the command's last line.
    handler.addFilter(lambda line: line.pathname.startswith(here) and line.levelno < logging.ERROR)
    handler.name = "terminal"
    for logger in map(logging.getLogger, ("prefect.flow_runs", "prefect.task_runs")):
        logger.handlers = [*(h for h in logger.handlers if h.name != handler.name), handler]
