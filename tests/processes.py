"""Commands run as real processes, as a user starts them."""

import os
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent


def user_environment():
    """That of a shell with .venv activated, and no Prefect server named."""
    ours = ("PREFECT_", "HIGHSEASON_", "PYTHONSAFEPATH")
    inherited = {name: v for name, v in os.environ.items() if not name.startswith(ours)}
    return inherited | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
