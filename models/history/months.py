"""Arithmetic on arrays that have one value a month."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

Span = tuple[pd.Period, pd.Period]  # the first month and the last

# Only counted months are ever compared with these, so no snapshot learns of them early.
TRAVEL_STOPPED: Span = (pd.Period("2020-03", "M"), pd.Period("2020-04", "M"))
PANDEMIC: Span = (TRAVEL_STOPPED[0], pd.Period("2021-12", "M"))
UNSETTLED: Span = (pd.Period("2020-02", "M"), pd.Period("2022-04", "M"))  # no guide to a season


def by_year(values: np.ndarray) -> np.ndarray:
    """Rows of twelve months. The last ends with the values; NaN pads the first."""
    return np.append(np.full(-len(values) % 12, np.nan), values).reshape(-1, 12)


def each_year(twelve: np.ndarray, months: int) -> np.ndarray:
    return twelve[np.arange(months) % 12]


def run_lengths(flags: np.ndarray) -> np.ndarray:
    """The length of the unbroken run that each flagged month is in, and 0 for the others."""
    runs = np.cumsum(~flags)
    return flags * np.bincount(runs, flags)[runs].astype(int)


def runs_of(flags: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(map(slice, edges[::2], edges[1::2]))


def known_median(values: np.ndarray) -> np.ndarray:
    """Of each row's finite values, or NaN. NumPy's nanmedian takes ten times as long."""
    ordered, known = np.sort(values), np.isfinite(values).sum(axis=1)
    rows = np.arange(len(values))
    return (ordered[rows, (known - 1) // 2] + ordered[rows, known // 2]) / 2


def rolling_median(values: np.ndarray, reach: int) -> np.ndarray:
    """Over `reach` months on either side, as far as there are any."""
    padding = np.full(reach, np.nan)
    return known_median(
        sliding_window_view(np.concatenate([padding, values, padding]), 2 * reach + 1)
    )


def usual_growth(logs: np.ndarray) -> float:
    """The median change a month, from the changes over a year."""
    yearly = logs[12:] - logs[:-12]
    return (
        float(np.median(yearly[np.isfinite(yearly)])) / 12
        if np.isfinite(yearly).sum() >= 6
        else 0.0
    )


def usual_season(logs: np.ndarray) -> np.ndarray:
    """Each calendar month's median distance from its year's level, by position modulo 12.

    NaN for a month that is never known.
    """
    level = logs - usual_growth(logs) * np.arange(len(logs))
    years = np.append(level, np.full(-len(logs) % 12, np.nan)).reshape(-1, 12)
    season = np.zeros(12)
    for _ in range(2):  # a year with gaps has the right level only once the season is out of it
        season = known_median((years - known_median(years - season)[:, None]).T)
    return season - np.nanmean(season) if np.isfinite(season).any() else season
