"""The local pool of worker processes.

Private API of joblib and loky is used here, and nowhere else; see tests/test_private_apis.py.
"""

import gc
import os
import threading
import time
from contextlib import AbstractContextManager
from typing import Any

from joblib import Parallel, cpu_count, parallel_config
from joblib.executor import get_memmapping_executor
from joblib.externals.loky import process_executor
from joblib.parallel import LokyBackend

MOST_WORKERS = 8  # by default; a judgement, since each may hold a gigabyte of weights
WORKER_GROWTH = 2 * 10**9  # bytes before a restart; a judgement, twice what Chronos-2 takes
GARBAGE_THRESHOLD = 100_000  # at the default, a quarter of torch's import goes to collecting
IDLE_SECONDS = 300  # before a worker exits; joblib's default


def local_pool(workers: int | None = None) -> AbstractContextManager[Any]:
    """Return a context in which joblib sends its jobs to this many single-threaded processes."""
    backend = _IsolatedBackend(inner_max_num_threads=1)
    return parallel_config(backend, n_jobs=workers or min(cpu_count(), MOST_WORKERS))


class _IsolatedBackend(LokyBackend):
    """Loky's backend, except that a single worker is a separate process too."""

    def configure(self, n_jobs: int, parallel: Parallel, **options: Any) -> int:
        self.parallel = parallel
        self._workers = get_memmapping_executor(
            n_jobs,
            timeout=IDLE_SECONDS,
            env=self._prepare_worker_env(n_jobs),
            context_id=parallel._id,
            initializer=_prepare_worker,
            initargs=(os.getpid(),),
            max_nbytes=options["max_nbytes"],
        )
        # Told of one worker, joblib would run the jobs in this process, where a crash ends the run.
        return max(n_jobs, 2)


def _prepare_worker(parent: int) -> None:
    # Loky takes a loaded model for a leak, and would restart the worker after every such job.
    process_executor._MAX_MEMORY_LEAK_SIZE = WORKER_GROWTH
    gc.set_threshold(GARBAGE_THRESHOLD)

    def exit_with_parent() -> None:
        """A killed run would otherwise leave its workers behind."""
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
