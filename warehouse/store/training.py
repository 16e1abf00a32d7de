"""Keep what training found."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

import pandas as pd

from warehouse.store.database import Store, append, transaction
from warehouse.store.runs import Run

KEPT_FOR_GOOD = (
    "store.outcomes",
    "store.forecasts",
    "store.forecast_counts",
    "store.period_forecasts",
    "store.group_members",
    "store.model_runs",
)


@dataclass(frozen=True)
class Outcome:
    """A row of store.outcomes."""

    destination: str
    outcome: Literal["forecast", "blocked", "refused", "held"]
    reason: str | None = None
    origin: date | None = None
    last_month: date | None = None
    counted_months: int | None = None
    recent_visitors: float | None = None
    forecast_hash: str | None = None
    forecast_run_id: int | None = None
    previous_run_id: int | None = None


def save_results(store: Store, run: Run, tables: Iterable[tuple[str, pd.DataFrame]]) -> None:
    with transaction(store):
        # Training may be run twice before a run publishes.
        for table in (*KEPT_FOR_GOOD, *_results_tables(store)):
            store.execute(f"delete from {table} where run_id = ?", [run.run_id])
        for table, rows in tables:
            append(store, table, rows.assign(run_id=run.run_id))


def prune_results(store: Store, kept: pd.DataFrame) -> None:
    """Keep only the results of these pairs of destination and run_id."""
    store.register("kept", kept)
    for table in _results_tables(store):
        store.execute(
            f"delete from {table} as results where not exists (from kept where "
            "kept.destination = results.destination and kept.run_id = results.run_id)"
        )
    store.unregister("kept")


def _results_tables(store: Store) -> list[str]:
    query = "select table_name from duckdb_tables() where schema_name = 'results'"
    return [f"results.{name}" for (name,) in store.execute(query).fetchall()]
