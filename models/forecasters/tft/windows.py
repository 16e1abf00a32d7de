"""Turns a history into the windows that the network learns from.

A few hundred months are too few for a network to learn levels and seasons from scratch. So each
series is put on a log scale, cleared of its usual season, and read as departures from its smoothed
level. The network forecasts the departures to come.
"""

from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from models.history.months import usual_season
from models.history.scaling import LogScale
from models.history.signals import chosen_signals
from models.history.snapshot import History

CALENDAR = ("year", "month", "time index", "relative time index")
# All are judgements.
MAX_REACH = 12  # months forecast in one pass
SMOOTHINGS = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
SETTLING_MONTHS = 3  # before a level is worth forecasting from
MIN_CALM_WINDOWS = 24
SEASON_YEARS = 7
SMALLEST_SPREAD = 1e-3
# At full strength, the network tells windows apart by their dates and learns them by heart.
DATE_STRENGTH = 0.2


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
    """The series, visitors first, and all that is learned from them other than the network."""

    names: tuple[str, ...]
    logs: np.ndarray  # series, month
    leads: np.ndarray  # how far each series is known beyond the last count
    first_month: int  # 0 for January
    reach: int
    trained: int  # the months that the rest is learned from
    is_disrupted: np.ndarray
    scale: LogScale
    seasons: np.ndarray  # series, month since the start modulo 12
    smoothing: float

    @classmethod
    def of(cls, history: History, trained: int) -> Self:
        counts = history.open_counts
        scale = LogScale.of(counts[:trained])
        visitors = np.append(scale.forward(counts), np.full(history.horizon, np.nan))
        signals = {
            name: values
            for name, values in chosen_signals(history).items()
            if np.isfinite(values[len(counts) - 12 :]).any()  # a retired signal tells nothing
        }
        logs = np.array([visitors, *signals.values()])
        ends = [np.flatnonzero(np.isfinite(values))[-1] + 1 for values in signals.values()]
        calm = np.where(history.is_ordinary[:trained], logs[:, :trained], np.nan)
        calm[:, : -12 * SEASON_YEARS] = np.nan
        seasons = np.nan_to_num([usual_season(row) for row in calm])
        reach = min(history.horizon, MAX_REACH)
        adjusted = visitors[:trained] - np.resize(seasons[0], trained)
        return cls(
            names=("visitors", *signals),
            logs=logs,
            leads=np.array([len(counts), *ends]) - len(counts),
            first_month=history.start.month - 1,
            reach=reach,
            trained=trained,
            is_disrupted=~history.is_ordinary[:trained],
            scale=scale,
            seasons=seasons,
            smoothing=min(SMOOTHINGS, key=lambda rate: _recent_error(adjusted, rate, reach)),
        )

    @property
    def past_inputs(self) -> tuple[str, ...]:
        return self.names + CALENDAR

    @property
    def known_inputs(self) -> tuple[str, ...]:
        """Signals are among them only if they run ahead of the counts."""
        return (*compress(self.names, self.leads > 0), *CALENDAR)

    def training_windows(self, time_steps: int) -> Windows:
        """Every origin with a count to learn from. In calm times, only the calm ones."""
        counted = np.flatnonzero(np.isfinite(self.logs[0, : self.trained]))
        origins = np.unique(counted[:, None] - np.arange(1, self.reach + 1))
        origins = origins[origins >= counted[SETTLING_MONTHS]]
        spans = origins[:, None] + np.arange(self.reach + 1)
        calm = origins[~self.is_disrupted.take(spans, mode="clip").any(axis=1)]
        if len(calm) >= MIN_CALM_WINDOWS and not self.is_disrupted[-1]:
            origins = calm
        return self.windows(origins, time_steps, targets_before=self.trained)

    def windows(self, origins: np.ndarray, time_steps: int, targets_before: int = 0) -> Windows:
        every_month = np.arange(self.logs.shape[1])
        adjusted = self.logs - self.seasons[:, every_month % 12]
        levels = _levels(adjusted, self.smoothing)
        offsets = np.arange(1 - time_steps, self.reach + 1)
        months = origins[:, None] + offsets
        # Each month is compared with the level before it, or at the origin if that is earlier.
        departures = _at(adjusted, months) - _at(levels, np.minimum(months - 1, origins[:, None]))

        # A window's unit is halfway between the usual departure and those just before it.
        surprises = np.abs(adjusted - _at(levels, every_month - 1))
        usual = np.array([_deviation(row[: self.trained]) for row in surprises])
        lately = np.nan_to_num(_levels(surprises[:1], 0.2)[0, origins], nan=usual[0])
        turbulence = (1 + lately[:, None] / usual[0]) / 2
        errors = _errors_ahead(adjusted[0, : self.trained], self.smoothing, self.reach)
        spread = turbulence * np.maximum.accumulate([_deviation(row) for row in errors])

        # Training shows a series only as far beyond each origin as it is known today.
        visible = np.where(offsets <= self.leads[:, None, None], departures, np.nan)
        inputs = np.arcsinh(np.nan_to_num(visible) / usual[:, None, None] / turbulence)
        calendar = self._calendar(months, offsets)
        past = np.concatenate([inputs, calendar])[:, :, :time_steps]
        known = np.concatenate([inputs[self.leads > 0], calendar])[:, :, time_steps:]
        ahead = months[:, time_steps:]
        return Windows(
            past=past.swapaxes(0, 1),
            known=known.swapaxes(0, 1),
            target=np.where(ahead < targets_before, departures[0, :, time_steps:], np.nan) / spread,
            centre=levels[0, origins, None] + self.seasons[0, ahead % 12],
            spread=spread,
        )

    def _calendar(self, months: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Time stops at the last month trained on, since the network knows no later one."""
        time = months.clip(0, self.trained - 1)
        year = (time + self.first_month) // 12 * 12 / (self.trained + self.first_month)
        month = (months + self.first_month) % 12 / 11
        dates = DATE_STRENGTH * (2 * np.array([year, month, time / self.trained]) - 1)
        return np.array([*dates, np.broadcast_to(offsets / MAX_REACH, months.shape)])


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


def _deviation(errors: np.ndarray) -> float:
    """A standard deviation from absolute errors, unmoved by a few wild ones."""
    errors = errors[np.isfinite(errors)]
    return max(1.48 * float(np.median(errors)) if len(errors) else 0, SMALLEST_SPREAD)
