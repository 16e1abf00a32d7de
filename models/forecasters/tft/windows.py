"""Turns a history into the windows that the network learns from.

A few hundred months are too few for a network to learn levels and seasons from scratch. So each
series is put on a log scale, cleared of its usual season, and read as departures from its smoothed
level. A regression forecasts the departures to come, and the network what the regression leaves.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from models.forecasters.tft.regression import Regression
from models.history.features import SignalKind, source_of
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
GAIN_HALF_LIFE = 36  # months
DELAYS = (0, 1, 2)  # months by which a series may lead the counts, in the regression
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
    regressions: tuple[Regression, ...] = ()  # by month ahead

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
        framing = cls(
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
        regressions = (framing._regress(framing._training_origins, step) for step in range(reach))
        return replace(framing, regressions=tuple(regressions))

    @property
    def past_inputs(self) -> tuple[str, ...]:
        return self.names + CALENDAR

    @property
    def known_inputs(self) -> tuple[str, ...]:
        """Signals are among them only if they run ahead of the counts."""
        return (*compress(self.names, self.leads > 0), *CALENDAR)

    @property
    def informed_months(self) -> int:
        """The months ahead that some signal is at most a month behind."""
        return max(int(self.leads[1:].max(initial=-1)) + 1, 0)

    def signal_gains(self) -> tuple[float, ...]:
        """For each informed month, the regression's gain over one from the counts alone.

        It is measured on disruptions too, and mostly on recent months.
        """
        alone = replace(
            self,
            names=self.names[:1],
            logs=self.logs[:1],
            leads=self.leads[:1],
            seasons=self.seasons[:1],
        )
        gains = []
        for step in range(min(self.informed_months, self.reach)):
            origins = self._counted_after(self._origins, step)
            weights = self._turbulence[origins] * 0.5 ** ((self.trained - origins) / GAIN_HALF_LIFE)
            ours, plain = (framing._regress(origins, step) for framing in (self, alone))
            gains.append(ours.gain_over(plain, weights))
        return tuple(gains)

    @property
    def linear_importance(self) -> tuple[np.ndarray, np.ndarray]:
        """By series, the next month's variance that the regression explains, as shares of it all.

        The first is for the series' values up to the origin, and the second for those after it.
        """
        inputs, first = self._regressors(self._training_origins)[:, 0], self.regressions[0]
        effects = (inputs * first.slopes)[:, :-12].reshape(len(inputs), -1, len(DELAYS))
        is_ahead = np.minimum(1 - np.array(DELAYS), self.leads[:, None]) > 0
        past, ahead = ((effects * are).sum(axis=2).var(axis=0) for are in (~is_ahead, is_ahead))
        total = past.sum() + ahead.sum() + first.left_out_errors.var() + 1e-12
        return past / total, ahead / total

    def training_windows(self, time_steps: int) -> Windows:
        return self.windows(self._training_origins, time_steps, targets_before=self.trained)

    def windows(self, origins: np.ndarray, time_steps: int, targets_before: int = 0) -> Windows:
        offsets = np.arange(1 - time_steps, self.reach + 1)
        months = origins[:, None] + offsets
        # Each month is compared with the level before it, or at the origin if that is earlier.
        before = np.minimum(months - 1, origins[:, None])
        departures = _at(self._adjusted, months) - _at(self._levels, before)

        turbulence = self._turbulence[origins, None]
        deviations = [_deviation(np.abs(each.left_out_errors)) for each in self.regressions]
        spread = turbulence * np.maximum.accumulate(deviations)
        slopes = np.array([each.slopes for each in self.regressions])
        linear = turbulence * (self._regressors(origins) * slopes).sum(axis=2)

        # Training shows a series only as far beyond each origin as it is known today.
        visible = np.where(offsets <= self.leads[:, None, None], departures, np.nan)
        inputs = np.arcsinh(np.nan_to_num(visible) / self._usual[:, None, None] / turbulence)
        calendar = self._calendar(months, offsets)
        past = np.concatenate([inputs, calendar])[:, :, :time_steps]
        known = np.concatenate([inputs[self.leads > 0], calendar])[:, :, time_steps:]
        ahead = months[:, time_steps:]
        left = departures[0, :, time_steps:] - linear
        return Windows(
            past=past.swapaxes(0, 1),
            known=known.swapaxes(0, 1),
            target=np.where(ahead < targets_before, left, np.nan) / spread,
            centre=self._levels[0, origins, None] + self.seasons[0, ahead % 12] + linear,
            spread=spread,
        )

    @cached_property
    def _origins(self) -> np.ndarray:
        """Every origin with a count to learn from."""
        counted = np.flatnonzero(np.isfinite(self.logs[0, : self.trained]))
        origins = np.unique(counted[:, None] - np.arange(1, self.reach + 1))
        return origins[origins >= counted[SETTLING_MONTHS]]

    @cached_property
    def _training_origins(self) -> np.ndarray:
        """In calm times, only the calm ones."""
        origins = self._origins
        spans = origins[:, None] + np.arange(self.reach + 1)
        calm = origins[~self.is_disrupted.take(spans, mode="clip").any(axis=1)]
        return calm if len(calm) >= MIN_CALM_WINDOWS and not self.is_disrupted[-1] else origins

    @cached_property
    def _adjusted(self) -> np.ndarray:
        return self.logs - self.seasons[:, np.arange(self.logs.shape[1]) % 12]

    @cached_property
    def _levels(self) -> np.ndarray:
        return _levels(self._adjusted, self.smoothing)

    @cached_property
    def _surprises(self) -> np.ndarray:
        return np.abs(self._adjusted - _at(self._levels, np.arange(self.logs.shape[1]) - 1))

    @cached_property
    def _usual(self) -> np.ndarray:
        return np.array([_deviation(row[: self.trained]) for row in self._surprises])

    @cached_property
    def _turbulence(self) -> np.ndarray:
        """By origin: a window's unit is halfway between the usual surprise and the latest ones."""
        lately = np.nan_to_num(_levels(self._surprises[:1], 0.2)[0], nan=self._usual[0])
        return (1 + lately / self._usual[0]) / 2

    def _regressors(self, origins: np.ndarray) -> np.ndarray:
        """By origin, month ahead and column: each series at each delay, then the calendar months.

        A series that leads the counts departs from its level that much before they do. The months
        mend the seasons, each of which was measured apart from the others.
        """
        steps, origin = np.arange(1, self.reach + 1), origins[:, None]
        columns = []
        for row, (name, lead) in enumerate(zip(self.names, self.leads, strict=True)):
            for delay in DELAYS:
                months = origin + np.minimum(steps - delay, lead)
                if SignalKind.of(name) is SignalKind.CASES:
                    # What a case means for travel changes with each wave, so no slope holds.
                    columns.append(np.zeros(months.shape))
                elif SignalKind.of(name) is SignalKind.TEXT:  # it speaks of a change already
                    values = self.logs[row]
                    columns.append(_at(values, months) - np.nanmean(values[: self.trained]))
                else:
                    level = _at(self._levels[row], origin + min(-delay, lead))
                    columns.append(_at(self._adjusted[row], months) - level)
        columns += [(origin + steps) % 12 == month for month in range(12)]
        return np.nan_to_num(np.stack(columns, axis=2)) / self._turbulence[origins, None, None]

    def _counted_after(self, origins: np.ndarray, step: int) -> np.ndarray:
        return origins[np.isfinite(_at(self.logs[0, : self.trained], origins + step + 1))]

    def _regress(self, origins: np.ndarray, step: int) -> Regression:
        origins = self._counted_after(origins, step)
        labels = [f"{source_of(name)} {delay}" for name in self.names for delay in DELAYS]
        groups = np.unique(labels + ["month"] * 12, return_inverse=True)[1]
        departures = self._adjusted[0, origins + step + 1] - self._levels[0, origins]
        target = departures / self._turbulence[origins]
        return Regression.fit(self._regressors(origins)[:, step], target, groups, step + 1)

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
