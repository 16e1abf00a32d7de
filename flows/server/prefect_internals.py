"""Private API of Prefect is used here, and nowhere else; see tests/test_private_apis.py.

Each function imports Prefect itself, since Prefect reads its settings when it is first imported.
"""

from typing import Any


def server_app(has_ui: bool) -> Any:
    """Return the server's ASGI application. Without a UI it runs no scheduler either."""
    from prefect.server.api.server import create_app

    return create_app(ephemeral=not has_ui, final=True)


def flush_logs_and_events(timeout: float) -> None:
    """Send what this process has queued. Prefect waits until exit, when our server has gone."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=timeout)
    EventsWorker.drain_all(timeout=timeout)
