"""Spells in which the counts left their usual path, found from the counts alone."""

from dataclasses import dataclass
from functools import lru_cache
from math import isnan
from typing import Literal

import numpy as np
import pandas as pd

from models.history.scaling import LogScale, filled
from models.history.snapshot import History

MIN_MONTHS = 24
ONSET_DEVIATIONS = 4.0
MIN_ONSET = 0.25  # in logs: a smaller departure is no disruption, however steady the series
SETTLED_MONTHS = 6
SETTLED_DEVIATIONS = 3.0
MIN_SETTLED = 0.15
LONGEST = 36  # months; what lasts longer is the new normal
SHUT_YEARS = 3


@dataclass(frozen=True)
class Disruption:
    first_month: pd.Period
    last_month: pd.Period
    direction: Literal["up", "down"]
    is_declared: bool
    is_ongoing: bool


def find_disruptions(history: History) -> list[Disruption]:
    """Every spell of disrupted months, the earliest first."""
    departures, disrupted = _judge(history)
    declared = marked(history, history.profile.disrupted)
    edges = np.flatnonzero(np.diff(disrupted, prepend=False, append=False))
    return [
        Disruption(
            first_month=history.start + int(first),
            last_month=history.start + int(end) - 1,
            direction="up" if np.nansum(departures[first:end]) > 0 else "down",
            is_declared=bool(declared[first:end].any()),
            is_ongoing=bool(end == len(disrupted)),
        )
        for first, end in edges.reshape(-1, 2)
    ]


def disrupted_months(history: History) -> np.ndarray:
    """Whether each counted month is disrupted."""
    return _judge(history)[1]


def marked(history: History, months: tuple[pd.Period, ...]) -> np.ndarray:
    """Whether each month, counted or to come, is one of these."""
    flags = np.zeros(len(history.visitors) + history.horizon, bool)
    steps = [month.ordinal - history.start.ordinal for month in months]
    flags[[step for step in steps if 0 <= step < len(flags)]] = True
    return flags


def open_counts(history: History) -> np.ndarray:
    """The counts, unknown in declared closures, which say nothing about demand."""
    closed = marked(history, history.profile.closed)[: len(history.visitors)]
    return history.visitors if closed.all() else np.where(closed, np.nan, history.visitors)


def last_spell(flags: np.ndarray) -> np.ndarray:
    """The flagged months that run unbroken to the end."""
    return np.logical_and.accumulate(flags[::-1])[::-1]


def undisturbed_counts(history: History) -> np.ndarray:
    """The open counts, with the usual path in place of each disruption that is over."""
    counts, disrupted = open_counts(history), disrupted_months(history)
    is_over = disrupted & ~last_spell(disrupted)
    scale = LogScale.of(counts)
    usual = scale.back(filled(scale.forward(np.where(is_over, np.nan, counts))))
    return np.where(is_over, usual.clip(min=0), counts)


def shut_months(history: History) -> np.ndarray:
    """Whether each month ahead is declared closed, or was empty in each of the last few years."""
    planned = marked(history, history.profile.closed)[len(history.visitors) :]
    return planned | np.resize(is_shut_yearly(open_counts(history)), history.horizon)


def is_shut_yearly(counts: np.ndarray) -> np.ndarray:
    """For each of the twelve months that follow the counts."""
    years = by_year(counts)[-SHUT_YEARS:]
    return ((years == 0).sum(axis=0) >= 2) & ~(years > 0).any(axis=0)


def by_year(counts: np.ndarray) -> np.ndarray:
    """Rows of twelve months, the last of which ends with the counts."""
    return np.append(np.full(-len(counts) % 12, np.nan), counts).reshape(-1, 12)


@lru_cache(maxsize=256)
def _judge(history: History) -> tuple[np.ndarray, np.ndarray]:
    counts = open_counts(history)
    known = counts[np.isfinite(counts)]
    # A large offset, so that the noise of a quiet month is not taken for a disruption.
    departures, found = _scan(np.log(_without_usual_zeros(counts) + (0.1 * known.mean() or 1.0)))
    declared = marked(history, history.profile.disrupted)[: len(counts)]
    dismissed = marked(history, history.profile.undisrupted)[: len(counts)]
    return departures, (found | declared) & ~dismissed


def _without_usual_zeros(counts: np.ndarray) -> np.ndarray:
    """Opening in a month that is usually shut is no surge in demand."""
    years = by_year(counts)
    is_usual = (years == 0) & ((years == 0).sum(axis=0) > (years > 0).sum(axis=0).clip(min=1))
    return np.where(is_usual.ravel()[-len(counts) :] & (years > 0).any(), np.nan, counts)


def _scan(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    yearly = logs[12:] - logs[:-12]
    yearly = yearly[np.isfinite(yearly)]
    if len(yearly) < MIN_MONTHS - 12:
        return logs - np.nanmean(logs), np.zeros(len(logs), bool)
    steps = np.sort(np.abs(np.diff(yearly)))
    deviation = steps[len(steps) // 3] / 0.431 / 2  # of one month, if the steps were normal
    onset = max(ONSET_DEVIATIONS * 1.5 * deviation, MIN_ONSET)
    settled = max(SETTLED_DEVIATIONS * 1.5 * deviation, MIN_SETTLED)
    return _follow(logs.tolist(), float(onset), float(settled))


def _follow(values: list[float], onset: float, settled: float) -> tuple[np.ndarray, np.ndarray]:
    """Follow the usual path month by month, and hold it still while the counts are off it."""
    found = np.zeros(len(values), bool)
    usual, level, began = values[:12], 0.0, None
    departures = [0.0] * 12
    for step, value in enumerate(values[12:], 12):
        month = step % 12
        usual[month] = value - level if isnan(usual[month]) else usual[month]
        departure = value - level - usual[month]
        departures.append(departure)
        if isnan(departure):
            continue
        if began is None and abs(departure) <= onset:
            level += 0.3 * departure
            usual[month] += 0.3 * departure
            continue
        began = began or step
        recent = [d for d in departures[max(began, step + 1 - SETTLED_MONTHS) :] if not isnan(d)]
        if step - began == 1 and abs(departure) < settled:
            found[began], began = True, None
        elif len(recent) == SETTLED_MONTHS and max(recent) - min(recent) < settled:
            found[began : step + 1 - SETTLED_MONTHS], began = True, None
            level += sum(recent) / SETTLED_MONTHS
        elif step - began >= LONGEST:
            found[began : step - 11], began = True, None
            for past in range(step - 11, step + 1):
                usual[past % 12] = values[past] - level
    # One high month backtests better as a one-off than as a start, so it waits for a second.
    if began is not None and not (began == len(values) - 1 and departures[-1] > 0):
        found[began:] = True
    return np.array(departures), found
