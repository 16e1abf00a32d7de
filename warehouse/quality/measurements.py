"""Measure, month by month, the signs of a bad download. The quality checks set their limits."""

from dataclasses import dataclass
from datetime import date
from itertools import groupby

import numpy as np
import pandas as pd

from warehouse.features import FeatureKind

EARLIEST = pd.Period("1900-01", "M").ordinal
RANGES: dict[FeatureKind | None, tuple[float, float]] = {
    FeatureKind.VISITORS: (0, 1e11),
    FeatureKind.TRENDS: (0, 100),
    FeatureKind.WIKIPEDIA: (0, 1e11),
}
ANY_NUMBER = (-1e15, 1e15)  # corrections make cases negative
# A slipped digit is a factor of ten. Six leaves room for growth and noise on top of it.
LEAP = 6
SMALL_COUNT = 100  # below which a tenfold change is common
SIGNAL_LOSS_ALLOWED = 0.1  # rare keywords flicker in and out of Trends' sample
BUSY = 10  # on Trends' scale of 100


@dataclass(frozen=True)
class NewDownload:
    feature: str
    values: pd.Series
    previous: pd.Series  # the last good download, if any
    today: date
    months_ahead: int = 0  # how far past today it may reach
    closed: frozenset[pd.Period] = frozenset()


def is_well_formed(values: pd.Series) -> bool:
    return values.index.dtype == "period[M]" and values.dtype.kind in "fiu" and len(values) > 0


def examine(download: NewDownload) -> pd.DataFrame:
    """A row for each month, and for each that was lost. Measures that do not apply are null."""
    kind = FeatureKind.of(download.feature)
    values = pd.Series(download.values.to_numpy(float), download.values.index.asi8).sort_index()
    previous = pd.Series(download.previous.to_numpy(), download.previous.index.asi8)
    lost = previous.dropna().index.difference(values.dropna().index)
    absent = lost.difference(values.index)
    ordinal = np.concatenate([values.index, absent])
    value = np.concatenate([values, np.full(len(absent), np.nan)])

    low, high = RANGES.get(kind, ANY_NUMBER)
    last_allowed = pd.Period(download.today, "M").ordinal - 1 + download.months_ahead
    is_misdated = (ordinal < EARLIEST) | (ordinal > last_allowed)
    is_beyond = (value < low) | (value > high) | (is_misdated & ~np.isnan(value))
    loss_allowed = (
        0 if kind is FeatureKind.VISITORS else int(SIGNAL_LOSS_ALLOWED * previous.count())
    )
    measures = {
        "ordinal": ordinal,
        "value": value,
        "beyond_range": is_beyond.astype(float),
        "lost_months": np.isin(ordinal, lost) * float(len(lost) - loss_allowed),
    }
    for name in ("missing_share", "leap", "zero_run"):
        measures[name] = np.full(len(ordinal), np.nan)

    is_usable = ~is_beyond & ~is_misdated
    if is_usable.any():
        first = ordinal[is_usable].min()
        steps = ordinal[is_usable] - first
        series = np.full(steps.max() + 1, np.nan)
        series[steps] = value[is_usable]
        months = first + np.arange(len(series))
        if kind is FeatureKind.VISITORS:
            before = previous.reindex(months).to_numpy(float)
            closed = [month.ordinal - first for month in download.closed]
            measures["leap"][is_usable] = _leaps(series, before, closed)[steps]
            measures["missing_share"][len(values) - 1] = _missing_share(series, before)
        if kind is FeatureKind.TRENDS:
            was_empty = np.isin(months, previous.index[~(previous > 0)])
            measures["zero_run"][is_usable] = _zero_runs(series, was_empty)[steps]
    return pd.DataFrame(measures)


def _missing_share(series: np.ndarray, before: np.ndarray) -> float:
    """Of the months not already known to be missing, so that one `accept` holds for good."""
    counted, seen = np.flatnonzero(~np.isnan(series)), np.flatnonzero(~np.isnan(before))
    if not len(counted):
        return 1.0
    is_missing = np.isnan(series[: counted[-1] + 1])
    if len(seen):
        is_missing[: seen[-1]] = False
    return float(is_missing[counted[0] :].mean())


def _leaps(series: np.ndarray, before: np.ndarray, closed: list[int]) -> np.ndarray:
    """For the counts that are news, the factor by which each lies outside all that is usual."""
    counted = np.flatnonzero(~np.isnan(series))
    is_first_download = np.isnan(before).all()
    news = _last_year(series) if is_first_download else counted[series[counted] != before[counted]]
    # A revised month is judged beside the history as it stood, or a change of units would pass.
    earlier = np.where(np.isnan(before), series, before)
    leaps = np.ones(len(series))
    for step in np.setdiff1d(news, closed):
        usual = _usual(earlier[:step]) + ([] if np.isnan(before[step]) else [before[step]])
        if usual and max(series[step], *usual) >= SMALL_COUNT:
            nearest = np.clip(series[step], min(usual), max(usual))
            leaps[step] = max(series[step], 1) / max(nearest, 1)
    return leaps


def _last_year(series: np.ndarray) -> np.ndarray:
    """Of a first download: its last count, and the year's others that could be a slipped digit.

    A slip stands alone and is not zero. Closures and collapses that are over are history.
    """
    counted = np.flatnonzero(~np.isnan(series))
    with np.errstate(divide="ignore", invalid="ignore"):
        growth = np.log(series[12:] / series[:-12])
    growth = np.append(np.full(12, np.nan), np.where(np.isfinite(growth), growth, np.nan))
    inner = counted[-13:-1][counted[-13:-1] > 0]
    sides = np.abs(growth[inner] - growth[[inner - 1, inner + 1]]).min(axis=0)
    return np.append(inner[sides > np.log(LEAP)], counted[-1:])


def _usual(history: np.ndarray) -> list[float]:
    """What the next month might be: as last year, as in most years, or following last month."""
    same, preceding = history[::-1][11::12][:5], history[::-1][12::12][:5]
    usual = list(same[:1])
    if not np.isnan(same).all():
        usual.append(np.nanmedian(same))
    is_pair = (preceding > 0) & ~np.isnan(same[: len(preceding)])
    step = np.median(same[: len(preceding)][is_pair] / preceding[is_pair]) if is_pair.any() else 1
    usual += list(history[-1:] * step)
    return [float(value) for value in usual if not np.isnan(value)]


def _zero_runs(series: np.ndarray, was_empty: np.ndarray) -> np.ndarray:
    """The length of each new run of empty months that follows a busy year."""
    runs = np.zeros(len(series))
    is_empty = ~(series > 0)
    for empty, group in groupby(range(len(series)), key=lambda step: is_empty[step]):
        steps = list(group)
        year_before = series[max(steps[0] - 12, 0) : steps[0]]
        is_news = not was_empty[steps[0]]
        if empty and is_news and len(year_before) == 12 and (year_before >= BUSY).all():
            runs[steps] = len(steps)
    return runs
