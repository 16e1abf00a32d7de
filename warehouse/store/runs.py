"""A run's record: it stays open from its first stage until it publishes or fails."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from warehouse import clock
from warehouse.errors import HighseasonError
from warehouse.store.database import Store, one

Verdict = Literal["clean", "degraded", "failed"]
PUBLISHED_RUNS = "from store.runs where published_hash is not null and withdrawn_at is null"


@dataclass(frozen=True)
class Run:
    run_id: int
    as_of: date
    is_replay: bool


def start_run(store: Store, replay_of: date | None = None) -> Run:
    now = clock.now()
    if replay_of and replay_of > now.date():
        raise HighseasonError(
            f"--as-of {replay_of} is in the future; leave it out to run as of today"
        )
    # We hold the lock, so a run that is still open has lost its process.
    store.execute(
        "update store.runs set finished_at = ?, verdict = 'failed', "
        "summary = 'It ended before publishing.' where finished_at is null",
        [now],
    )
    run_id = one(store, "select coalesce(max(run_id), 0) + 1 from store.runs")
    run = Run(run_id, replay_of or now.date(), replay_of is not None)
    store.execute(
        "insert into store.runs (run_id, as_of, is_replay, started_at) values (?, ?, ?, ?)",
        [run.run_id, run.as_of, run.is_replay, now],
    )
    return run


def continue_run(store: Store) -> Run:
    """The live run that an earlier stage left open, or else a new one."""
    run_id = one(
        store,
        "update store.runs set as_of = ? where finished_at is null and not is_replay "
        "returning run_id",
        today := clock.now().date(),
    )
    return Run(run_id, today, is_replay=False) if run_id else start_run(store)


def load_run(store: Store, run_id: int) -> Run:
    query = (
        "select run_id, as_of, is_replay from store.runs where run_id = ? and finished_at is null"
    )
    rows = store.execute(query, [run_id]).fetchall()
    if not rows:
        raise HighseasonError(f"run {run_id} is not open; leave run_id empty")
    return Run(*rows[0])


def finish_run(store: Store, run: Run, verdict: Verdict, summary: str) -> None:
    store.execute(
        "update store.runs set finished_at = ?, verdict = ?, summary = ? where run_id = ?",
        [clock.now(), verdict, summary, run.run_id],
    )
