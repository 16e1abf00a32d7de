"""The last check before a destination's forecast may replace its published one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from warehouse.quality.overruling import FORECAST, accept_call

LEAP = 2.0  # the factor by which the coming year may move for no reason
LEVERAGE = 2.0  # how much further than the counts' own surprise a forecast may move


@dataclass(frozen=True)
class Standing:
    """A destination's last published forecast."""

    medians: pd.Series  # by month, before events
    recent_visitors: float
    origin: pd.Period
    forecast_hash: str
    forecast_run_id: int
    is_overruled: bool  # someone has accepted a leap since
    run_id: int


def fault(
    key: str,
    quantiles: np.ndarray,
    promised: int,
    medians: pd.Series,
    counts: pd.Series,
    last: Standing | None,
) -> str | None:
    """Say why a forecast must be held back, if it must."""
    malformed = malformation(quantiles, promised)
    return malformed if malformed or last is None else unexplained_leap(key, medians, counts, last)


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
