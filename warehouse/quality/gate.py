"""The last check before a destination's forecast may replace its published one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from warehouse.store.database import Store
from warehouse.store.decisions import FORECAST
from warehouse.store.downloads import accept_call
from warehouse.store.runs import PUBLISHED_RUNS, Run

LEAP = 2.0  # the factor by which the coming year may move for no reason
LEVERAGE = 2.0  # how much further than the counts' own surprise a forecast may move


@dataclass(frozen=True)
class Standing:
    """A destination's last published forecast."""

    medians: pd.Series  # by month
    recent_visitors: float
    origin: pd.Period
    forecast_hash: str
    forecast_run_id: int
    is_overruled: bool  # someone has accepted a leap since


def standing_forecasts(store: Store, run: Run) -> dict[str, Standing]:
    """The latest forecasts that a run of this kind published, up to this run's date."""
    rows = store.execute(
        f"""
        with standing as (
            select outcomes.*, as_of, started_at
            from store.outcomes join ({PUBLISHED_RUNS}) using (run_id)
            where outcome = 'forecast' and is_replay = ? and as_of <= ?
            qualify (as_of, run_id) = max((as_of, run_id)) over (partition by destination)
        )
        select
            standing.destination, list(forecast order by month), recent_visitors, standing.origin,
            forecast_hash, forecast_run_id,
            exists (
                from store.decisions
                where decisions.destination = standing.destination and subject = ?
                    and decided_at > started_at
            )
        from standing join store.forecasts
            on forecasts.run_id = forecast_run_id and forecasts.destination = standing.destination
        group by standing.destination, recent_visitors, standing.origin, forecast_hash,
            forecast_run_id, started_at
        """,
        [run.is_replay, run.as_of, FORECAST],
    ).fetchall()
    standings = {}
    for key, medians, recent, origin, *rest in rows:
        origin = pd.Period(origin, "M")
        series = pd.Series(medians, pd.period_range(origin + 1, periods=len(medians)))
        standings[key] = Standing(series, recent, origin, *rest)
    return standings


def recent_visitors(counts: pd.Series) -> float:
    return float(counts.dropna().iloc[-12:].mean())


def malformation(quantiles: np.ndarray, promised_months: int) -> str | None:
    if len(quantiles) != promised_months:
        return f"its forecast has {len(quantiles)} of {promised_months} months"
    if not np.isfinite(quantiles).all() or (np.diff(quantiles, prepend=0) < 0).any():
        return "its forecast's quantiles are not finite, non-negative and ordered"
    return None


def unexplained_leap(key: str, medians: pd.Series, counts: pd.Series, last: Standing) -> str | None:
    """Compare the next twelve months that both forecasts cover, leaving out closed ones."""
    new, old = medians.align(last.medians, join="inner")
    is_open = (new > 0) & (old > 0)
    new, old = new[is_open].iloc[:12], old[is_open].iloc[:12]
    if last.is_overruled or new.empty:
        return None
    floor = max(0.02 * last.recent_visitors, 1)  # so that quiet months do not weigh as much

    def distance(a: float | pd.Series, b: float | pd.Series) -> float:
        return float(np.max(np.abs(np.log((a + floor) / (b + floor))), initial=0))

    actual, expected = counts.dropna().align(last.medians, join="inner")
    revision = distance(recent_visitors(counts[: last.origin]), last.recent_visitors)
    surprise = np.nanmax([distance(actual.to_numpy(), expected.to_numpy()), revision])
    if distance(new.mean(), old.mean()) <= np.log(LEAP) + LEVERAGE * surprise:
        return None
    return (
        f"its forecast for {new.index[0]} to {new.index[-1]} went from {old.sum():,.0f} to "
        f"{new.sum():,.0f}, which new counts do not explain. Check its signals and settings or, "
        f"if it is right, run {accept_call(key, FORECAST)}"
    )
