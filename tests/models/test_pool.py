"""The pool has as many processes as it is asked for, and the run's own is never one of them."""

import os
import time

from joblib import Parallel, delayed

from models.backtest.jobs import Job, Runner
from models.backtest.pool import local_pool
from tests.models.made_up import history_of
from warehouse.settings.schema import Settings


def process_id():
    time.sleep(0.05)
    return os.getpid()


def crash(history):
    os._exit(1)


def total(history):
    return history.visitors.sum()


def test_one_worker_is_one_other_process_from_call_to_call():
    place = {"lake": {"visitors": {"file": "counts.csv"}}}
    settings = Settings.model_validate({"compute": {"workers": 1}, "destinations": place})
    with local_pool(settings.compute.workers):
        seen = {pid for _ in range(2) for pid in Parallel()(delayed(process_id)() for _ in "abcd")}
    assert len(seen) == 1
    assert os.getpid() not in seen


def test_a_crash_in_the_only_worker_costs_only_that_job():
    jobs = [Job(work.__name__, work, history_of([1, 2])) for work in (crash, total)]
    crashed, done = Runner(backend=lambda: local_pool(1)).run(jobs)
    assert "worker died" in crashed.error
    assert done.value == 3


def test_each_worker_uses_one_thread():
    with local_pool(1):
        assert Parallel()([delayed(os.getenv)("OMP_NUM_THREADS")]) == ["1"]
