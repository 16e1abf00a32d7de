"""Decide which destinations are forecast, and which of the forecasts may be published."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from typing import Literal

import numpy as np
import pandas as pd

from models.history.archive import Archive
from models.planning.totals import Outlook
from warehouse.dbt import open_build
from warehouse.project import Project
from warehouse.quality import gate
from warehouse.store.runs import Run

OLDEST_COUNT = 18  # months


@dataclass(frozen=True)
class Outcome:
    """A row of store.outcomes."""

    destination: str
    outcome: Literal["forecast", "blocked", "refused", "held"]
    reason: str | None = None
    origin: date | None = None
    counted_months: int | None = None
    recent_visitors: float | None = None
    forecast_hash: str | None = None
    forecast_run_id: int | None = None


def admit(project: Project, archive: Archive) -> tuple[dict[str, int], list[Outcome]]:
    """The months promised to each destination that can be forecast, and why the others cannot."""
    with open_build(project) as build:
        troubles = build.execute(
            "select destination, message from source_status "
            "where source = 'visitors' and status in ('failed', 'quarantined')"
        ).fetchall()
    outcomes = [Outcome(key, "blocked", message) for key, message in troubles]
    this_month = pd.Period(archive.today, "M")
    december = pd.Period(year=archive.today.year + 1, month=12, freq="M")
    horizons = {}
    for key in sorted(archive.profiles.keys() - dict(troubles)):
        history = archive.snapshot(key, archive.today, 0)
        if history is None:
            reason = f"it had no counts on {archive.today}; check its source, its lag and the date"
            outcomes.append(Outcome(key, "refused", reason))
        elif this_month.ordinal - history.origin.ordinal - 1 > OLDEST_COUNT:
            lag = project.settings.destinations[key].visitors.lag
            reason = (
                f"its last count, for {history.origin}, is over {OLDEST_COUNT} months old; add "
                "newer counts, or replay that time with "
                f"`highseason run --as-of {history.origin + 1 + lag}-15`"
            )
            outcomes.append(Outcome(key, "refused", reason))
        else:
            horizons[key] = december.ordinal - history.origin.ordinal
    return horizons, outcomes


def gate_fault(
    key: str, outlook: Outlook, quantiles: np.ndarray, promised: int, last: gate.Standing | None
) -> str | None:
    fault = gate.malformation(quantiles, promised)
    if fault or last is None:
        return fault
    return gate.unexplained_leap(key, outlook.medians, outlook.counts, last)


def forecast_outcome(
    key: str,
    outlook: Outlook,
    quantiles: np.ndarray,
    run: Run,
    standings: Mapping[str, gate.Standing],
) -> Outcome:
    """A rerun in the same month that changes nothing points to the rows already published."""
    origin = outlook.medians.index[0] - 1
    digest = sha256(f"{run.as_of:%Y-%m} {origin}".encode() + quantiles.tobytes()).hexdigest()
    last = standings.get(key)
    return Outcome(
        key,
        "forecast",
        origin=origin.start_time.date(),
        counted_months=int(outlook.counts.count()),
        recent_visitors=gate.recent_visitors(outlook.counts),
        forecast_hash=digest,
        forecast_run_id=last.forecast_run_id
        if last and last.forecast_hash == digest
        else run.run_id,
    )
