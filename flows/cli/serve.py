"""`highseason serve`: the Prefect server, its UI and the monthly schedule, in one command."""

import os
from argparse import Namespace
from contextlib import ExitStack
from ipaddress import ip_address

from filelock import FileLock, Timeout

from flows.lifecycle.status_file import update_status
from flows.server.connection import API_URL, SERVER_AUTH, own_server, use_own_home
from warehouse.errors import HighseasonError
from warehouse.project import Project


def serve(options: Namespace) -> None:
    project = Project(options.project)
    timetable = project.settings.schedule
    project.private.mkdir(exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(project.serve_lock, timeout=1))
        except Timeout:
            raise HighseasonError("this project is already being served") from None
        project.serve_address.unlink(missing_ok=True)
        if not project.is_locked:
            update_status(project, timetable=timetable)
        if os.environ.get(API_URL):
            print(f"Using the Prefect server that {API_URL} names", flush=True)
        else:
            _refuse_open_access(options.host)
            use_own_home(project, {})
            server = stack.enter_context(own_server(project, options.host, options.port, True))
            server.wait()
            project.serve_address.write_text(os.environ[API_URL])
            print(f"The Prefect UI is at {server.url}", flush=True)
        from flows.server.scheduler import keep_schedule

        keep_schedule(project)


def _refuse_open_access(host: str) -> None:
    try:
        is_private = host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        is_private = False
    if not is_private and not os.environ.get(SERVER_AUTH):
        raise HighseasonError(
            f"on {host}, others could run code through the server; set {SERVER_AUTH} to "
            "user:password, or leave out --host"
        )
