"""Find or start the Prefect server that a run reports to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from warehouse.project import Project


@contextmanager
def prefect_server(project: Project) -> Iterator[None]:
    """Enter this before Prefect is imported, which is when it reads its settings."""
    os.environ.setdefault("PREFECT_HOME", str(project.private / "prefect"))
    os.environ["PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS"] = "120"
    yield
