"""Find or start the Prefect server that a run reports to."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

from flows.server.prefect_internals import flush_logs_and_events
from warehouse.errors import HighseasonError
from warehouse.project import Project, is_held

API_URL = "PREFECT_API_URL"
CLIENT_AUTH, SERVER_AUTH = "PREFECT_API_AUTH_STRING", "PREFECT_SERVER_API_AUTH_STRING"
START_TIMEOUT, STOP_TIMEOUT = 180, 20  # seconds; judgements, generous for a busy machine


class Server:
    """A child process on the project's own Prefect database. It ends when this process does."""

    def __init__(self, project: Project, host: str, port: int, has_ui: bool) -> None:
        self.log = project.private / "prefect" / "server.log"
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            raise HighseasonError(
                f"cannot listen on {host}:{port} ({error.strerror}); change --port or --host"
            ) from None
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        reachable = f"[{reachable}]" if ":" in reachable else reachable
        self.url = f"http://{reachable}:{listener.getsockname()[1]}"
        settings = {
            "PREFECT_SERVER_UI_ENABLED": str(has_ui),
            "PREFECT_SERVER_UI_API_URL": "/api",
            "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(self.log.parent / "ui"),
            # By default any web page that the operator visits could start runs.
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": self.url,
        }
        # Prefect would put the path into this URL unescaped.
        database = f"sqlite+aiosqlite:///{quote(os.fsencode(self.log.with_name('prefect.db')))}"
        with listener, self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "flows.server.process", str(listener.fileno())],
                env={"PREFECT_SERVER_DATABASE_CONNECTION_URL": database} | os.environ | settings,
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C must leave it time to record how runs ended
            )

    def wait(self) -> None:
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=START_TIMEOUT)
        try:
            connection.request("GET", "/api/health")
            connection.getresponse()
        except OSError:
            raise HighseasonError(f"the Prefect server did not start; see {self.log}") from None
        finally:
            connection.close()

    def stop(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=STOP_TIMEOUT)
        self.process.kill()
        self.process.wait()


@contextmanager
def prefect_server(project: Project) -> Iterator[Server | None]:
    """Use the server that is named, or that of `serve`. Failing both, yield a temporary one.

    Enter this before Prefect is imported, which is when it reads its settings.
    """
    if os.environ.get(API_URL):
        yield None
    elif is_held(project.serve_lock) and project.serve_address.exists():
        use_own_home(project, {API_URL: project.serve_address.read_text()})
        yield None
    else:
        use_own_home(project, {SERVER_AUTH: f"highseason:{secrets.token_hex()}"})
        with own_server(project, "127.0.0.1", 0, has_ui=False) as server:
            yield server


@contextmanager
def own_server(project: Project, host: str, port: int, has_ui: bool) -> Iterator[Server]:
    server = Server(project, host, port, has_ui)
    os.environ[API_URL] = f"{server.url}/api"
    try:
        yield server
    finally:
        flush_logs_and_events(STOP_TIMEOUT)
        time.sleep(0.2)  # for the server to queue the last events for its database
        server.stop()


def use_own_home(project: Project, settings: Mapping[str, str]) -> None:
    os.environ.update(settings, PREFECT_HOME=str(project.private / "prefect"))
    if SERVER_AUTH in os.environ:
        os.environ[CLIENT_AUTH] = os.environ[SERVER_AUTH]
