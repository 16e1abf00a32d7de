"""Where a project's fits run, and the results that they leave for the next run."""

import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from joblib import parallel_config

from models.backtest.jobs import Runner, code_version
from models.backtest.pool import local_pool
from warehouse.errors import HighseasonError
from warehouse.export import replacing
from warehouse.project import Project


@contextmanager
def project_runner(project: Project, is_replay: bool) -> Iterator[Runner]:
    compute = project.settings.compute
    # Replays keep their own results, or one would cost the next live run all of its.
    path = project.private / ("replayed-fits.pickle" if is_replay else "fits.pickle")
    runner = Runner(_load(path), compute.fit_timeout, partial(local_pool, compute.workers))
    with ExitStack() as stack:
        if compute.dask_scheduler:
            stack.enter_context(_dask_client(compute.dask_scheduler))
            runner.backend = partial(parallel_config, "dask", n_jobs=-1)
        yield runner
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(code_version().encode() + b"\n")
        pickle.dump(runner.used, file)


def _load(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    with path.open("rb") as file:
        is_current = file.readline().strip() == code_version().encode()
        try:
            return pickle.load(file) if is_current else {}
        except Exception:  # damaged, or from other versions of the libraries: it only saves time
            return {}


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout=15)
    except ImportError:
        raise HighseasonError("dask_scheduler needs Dask; install highseason[dask]") from None
    except OSError:
        raise HighseasonError(
            f"could not reach the Dask scheduler at {address}; start it, or remove dask_scheduler"
        ) from None
