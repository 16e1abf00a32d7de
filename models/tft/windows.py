"""Turns a history into the windows that the network learns from, and its outputs into counts.

A few hundred months are too few for a network to learn levels and seasons from scratch. So each
series is put on a log scale, cleared of its usual season, and read as departures from its smoothed
level. The network forecasts the departures to come.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models.history import History
from models.scaling import LogScale, filled
from models.signals import chosen_signals

CALENDAR = ("year", "month", "time index", "relative time index")
MAX_REACH = 12  # months forecast in one pass
SMOOTHINGS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
FIRST_ORIGIN = 3  # a level needs a few months to settle
SMALLEST_SPREAD = 1e-3
SEASON_MEMORY = 0.75
LOCAL = 0.5


@dataclass(frozen=True)
class Windows:
    """One row for each origin. An input is 0 where it is unknown, and a target NaN."""

    past: np.ndarray  # origin, input, month up to the origin
    known: np.ndarray  # origin, input, month ahead
    target: np.ndarray  # origin, month ahead
    centre: np.ndarray  # like the target: the log count that a target of 0 stands for
    spread: np.ndarray  # like the target: its unit


@dataclass(frozen=True)
class Framing:
    """What is learned from the training months, other than the network. Visitors are series 0."""

    scale: LogScale
    names: tuple[str, ...]
    logs: np.ndarray  # series, month
    leads: np.ndarray  # how far each series is known beyond the last count
    seasons: np.ndarray  # series, month since the start modulo 12
    smoothing: float
    trained: int  # months
    first_month: int  # 0 for January
    reach: int

    @classmethod
    def of(cls, history: History, trained: int) -> Self:
        counted = len(history.visitors)
        scale = LogScale.of(history.visitors[:trained])
        visitors = np.append(scale.forward(history.visitors), np.full(history.horizon, np.nan))
        series = {"visitors": visitors} | {
            name: values
            for name, values in chosen_signals(history).items()
            if np.isfinite(values[counted - 12 :]).any() and np.isfinite(values[:trained]).any()
        }
        logs = np.array(list(series.values()))
        leads = np.array([np.flatnonzero(np.isfinite(row))[-1] + 1 - counted for row in logs])
        seasons = np.array([_season(row[:trained]) for row in logs])
        reach = min(history.horizon, MAX_REACH)
        adjusted = visitors[:trained] - np.resize(seasons[0], trained)
        smoothing = min(SMOOTHINGS, key=lambda rate: _recent_error(adjusted, rate, reach))
        first_month = history.start.month - 1
        return cls(
            scale, tuple(series), logs, leads, seasons, smoothing, trained, first_month, reach
        )

    @property
    def past_inputs(self) -> tuple[str, ...]:
        return self.names + CALENDAR

    @property
    def known_inputs(self) -> tuple[str, ...]:
        """Signals are among them only if they run ahead of the counts."""
        return (
            tuple(n for n, lead in zip(self.names, self.leads, strict=True) if lead > 0) + CALENDAR
        )

    def training_windows(self, time_steps: int) -> Windows:
        """Every origin with a count to learn from, and no count from the months held out."""
        counted = np.flatnonzero(np.isfinite(self.logs[0, : self.trained]))
        origins = np.unique(counted[:, None] - np.arange(1, self.reach + 1))
        return self.windows(origins[origins >= counted[FIRST_ORIGIN]], time_steps, self.trained)

    def windows(self, origins: np.ndarray, time_steps: int, targets_before: int) -> Windows:
        length = self.logs.shape[1]
        adjusted = self.logs - self.seasons[:, np.arange(length) % 12]
        levels = _levels(adjusted, self.smoothing)
        offsets = np.arange(1 - time_steps, self.reach + 1)
        months = origins[:, None] + offsets
        # Each month is compared with the level before it, or at the origin if that is earlier.
        departures = _at(adjusted, months) - _at(levels, np.minimum(months - 1, origins[:, None]))

        surprises = np.abs(adjusted - _at(levels, np.arange(length) - 1))
        usual = np.array([_typical(row[: self.trained]) for row in surprises])
        lately = np.nan_to_num(_levels(surprises[:1], 0.2)[0, origins], nan=usual[0])
        turbulence = (1 - LOCAL + LOCAL * lately / usual[0])[:, None]
        # Training shows a signal only as far beyond each origin as it is known today.
        is_known = offsets <= self.leads[:, None, None]
        inputs = np.where(is_known, departures, np.nan) / usual[:, None, None] / turbulence
        inputs = np.arcsinh(np.nan_to_num(inputs))
        calendar = self._calendar(months, offsets)

        errors = _errors_ahead(adjusted[0, : self.trained], self.smoothing, self.reach)
        spread = turbulence * np.maximum.accumulate([_typical(row) for row in errors])
        ahead = months[:, time_steps:]
        target = np.where(ahead < targets_before, departures[0, :, time_steps:], np.nan)
        return Windows(
            past=np.concatenate([inputs, calendar])[:, :, :time_steps].swapaxes(0, 1),
            known=np.concatenate([inputs[self.leads > 0], calendar])[:, :, time_steps:].swapaxes(
                0, 1
            ),
            target=target / spread,
            centre=levels[0, origins, None] + self.seasons[0, ahead % 12],
            spread=spread,
        )

    def _calendar(self, months: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """From -1 to 1. Time stops at the last month trained on, as the network knows no later."""
        time = months.clip(0, self.trained - 1)
        year = (time + self.first_month) // 12 / ((self.trained + self.first_month) / 12)
        month = (months + self.first_month) % 12 / 11
        relative = np.broadcast_to(0.5 + offsets / (2 * MAX_REACH), months.shape)
        return 2 * np.array([year, month, time / self.trained, relative]) - 1


def _at(series: np.ndarray, months: np.ndarray) -> np.ndarray:
    is_inside = (months >= 0) & (months < series.shape[-1])
    return np.where(is_inside, series.take(months, axis=-1, mode="clip"), np.nan)


def _levels(series: np.ndarray, smoothing: float) -> np.ndarray:
    return pd.DataFrame(series.T).ewm(alpha=smoothing, ignore_na=True).mean().to_numpy().T


def _errors_ahead(adjusted: np.ndarray, smoothing: float, reach: int) -> np.ndarray:
    """How far each month lay from the level 1, 2, ... months before it."""
    earlier = np.arange(len(adjusted)) - np.arange(1, reach + 1)[:, None]
    return np.abs(adjusted - _at(_levels(adjusted[None], smoothing)[0], earlier))


def _recent_error(adjusted: np.ndarray, smoothing: float, reach: int) -> float:
    errors = _errors_ahead(adjusted, smoothing, reach)
    return float(np.nansum(errors * 0.98 ** np.arange(len(adjusted))[::-1]))


def _typical(errors: np.ndarray) -> float:
    """A standard deviation from absolute errors, unmoved by a few wild ones."""
    return max(1.48 * float(np.ma.median(np.ma.masked_invalid(errors)) or 0), SMALLEST_SPREAD)


def _season(logs: np.ndarray) -> np.ndarray:
    """Each month's usual excess over the year around it. Recent and calm years count the most."""
    trend = pd.Series(filled(logs)).rolling(12, center=True).mean().rolling(2).mean().shift(-1)
    excess = logs - trend.bfill().ffill().to_numpy()
    years = np.pad(excess, (0, -len(logs) % 12), constant_values=np.nan).reshape(-1, 12)
    years = np.ma.masked_invalid(years)
    season = np.ma.median(years, axis=0).filled(0)
    for _ in range(2):
        misfit = pd.Series(((years - season) ** 2).filled(np.nan).ravel())
        roughness = misfit.rolling(7, center=True, min_periods=1).mean()
        roughness = (roughness + roughness.median() + SMALLEST_SPREAD**2).to_numpy().reshape(-1, 12)
        weights = SEASON_MEMORY ** np.arange(len(years))[::-1, None] / roughness
        season = np.ma.average(years, axis=0, weights=np.nan_to_num(weights)).filled(0)
    return season
