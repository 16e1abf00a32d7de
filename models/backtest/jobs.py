"""Run pure jobs in a pool of processes, and never run the same one twice."""

import faulthandler
import os
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from models.backtest.pool import local_pool
from models.history.snapshot import History
from models.model import UnavailableError

LIBRARIES = """
    chronos-forecasting gensim holidays neuralprophet numpy pandas scikit-learn scipy statsmodels
    stopwordsiso tomotopy torch transformers
"""
CRASHES_ALLOWED = 3  # then a model is given up for the run; a judgement


@cache
def code_version() -> str:
    """Changes with any model's source or library, so that no result outlives what made it."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    libraries = " ".join(map(version, LIBRARIES.split())).encode()
    return blake2b(b"".join(path.read_bytes() for path in sources) + libraries).hexdigest()


@dataclass(frozen=True, eq=False)
class Job:
    owner: str  # the model's name
    method: Callable[[Any], Any]  # bound to a frozen dataclass, so its repr states every setting
    argument: History | list[History]  # a list gives a list, each item from its own history alone

    @property
    def histories(self) -> list[History]:
        return self.argument if isinstance(self.argument, list) else [self.argument]

    @cached_property
    def fingerprints(self) -> list[str]:
        """One for each history, so that a result is reused whatever batch it was made in."""
        method = code_version() + repr(self.method)
        described = (method + history.fingerprint for history in self.histories)
        return [blake2b(text.encode(), digest_size=16).hexdigest() for text in described]


@dataclass(frozen=True)
class JobResult:
    value: Any = None
    error: str | None = None
    is_final: bool = False  # the error would strike the model's other jobs too
    is_reused: bool = False
    seconds: float = 0


def _attempt(index: int, job: Job, timeout: float) -> tuple[int, JobResult]:
    started = time.perf_counter()
    with Path(os.devnull).open("w") as nowhere, warnings.catch_warnings(action="ignore"):
        # Unlike a signal handler, this ends a fit that hangs inside compiled code.
        faulthandler.dump_traceback_later(timeout, exit=True, file=nowhere)
        try:
            outcome = JobResult(job.method(job.argument))
            if isinstance(job.argument, list) and len(outcome.value) != len(job.argument):
                outcome = JobResult(error="it did not give one forecast for each history")
        except UnavailableError as error:
            outcome = JobResult(error=str(error), is_final=True)
        except Exception as error:
            outcome = JobResult(error=f"{type(error).__name__}: {error}")
        finally:
            faulthandler.cancel_dump_traceback_later()
    return index, replace(outcome, seconds=time.perf_counter() - started)


@dataclass
class Runner:
    """Sends jobs to a joblib backend. A job that fails, hangs or crashes costs only itself."""

    earlier: dict[str, Any] = field(default_factory=dict)  # results by fingerprint
    timeout: float = 900
    backend: Callable[[], AbstractContextManager[Any]] = local_pool
    on_progress: Callable[[int, int], None] = lambda done, total: None
    used: dict[str, Any] = field(default_factory=dict)  # what the next run should be given
    _crashes: Counter[str] = field(default_factory=Counter)
    _given_up: dict[str, JobResult] = field(default_factory=dict)

    def has_done(self, job: Job) -> bool:
        return all(key in self.used or key in self.earlier for key in job.fingerprints)

    def run(self, jobs: Sequence[Job]) -> list[JobResult]:
        outcomes = {n: self._recall(job) for n, job in enumerate(jobs) if self.has_done(job)}
        waiting = {n: job for n, job in enumerate(jobs) if n not in outcomes}
        for index, outcome in self._compute(waiting):
            outcomes[index] = outcome
            if outcome.is_final:
                self._given_up[jobs[index].owner] = replace(outcome, seconds=0)
            self.on_progress(len(outcomes), len(jobs))
        for index, job in enumerate(jobs):
            if (outcome := outcomes[index]).error is None:
                values = outcome.value if isinstance(job.argument, list) else [outcome.value]
                self.used.update(zip(job.fingerprints, values, strict=True))
        return [outcomes[index] for index in range(len(jobs))]

    def _recall(self, job: Job) -> JobResult:
        values = [self.used.get(key) or self.earlier[key] for key in job.fingerprints]
        return JobResult(values if isinstance(job.argument, list) else values[0], is_reused=True)

    def _compute(self, waiting: dict[int, Job]) -> Iterator[tuple[int, JobResult]]:
        while waiting:
            in_flight: dict[int, Job] = {}
            try:
                yield from self._in_pool(waiting, in_flight)
            except BrokenExecutor:
                # Only running the suspects one by one shows which of them took its worker down.
                for index, job in in_flight.items():
                    yield index, self._alone(job)
            for index in [index for index, job in waiting.items() if job.owner in self._given_up]:
                yield index, self._given_up[waiting.pop(index).owner]

    def _in_pool(
        self, waiting: dict[int, Job], in_flight: dict[int, Job]
    ) -> Iterator[tuple[int, JobResult]]:
        def calls() -> Iterator[Any]:
            for index in list(waiting):
                if waiting[index].owner not in self._given_up:
                    in_flight[index] = waiting.pop(index)
                    yield delayed(_attempt)(index, in_flight[index], self.timeout)

        with self.backend():
            pool = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
            for index, outcome in pool(calls()):
                del in_flight[index]
                yield index, outcome

    def _alone(self, job: Job) -> JobResult:
        if job.owner in self._given_up:
            return self._given_up[job.owner]
        try:
            [(_, outcome)] = self._in_pool({0: job}, {})
        except BrokenExecutor:
            self._crashes[job.owner] += 1
            return JobResult(
                error=f"its worker died, or the fit took over {self.timeout:g} s",
                is_final=self._crashes[job.owner] >= CRASHES_ALLOWED,
            )
        return outcome
