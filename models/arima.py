"""ARIMA on log counts, with or without a season and signals, fitted by statsmodels."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from models.history import History
from models.model import Forecast, Model
from models.series import LEAST_DEVIATION, Series, wander
from models.signals import chosen_signals

Order = tuple[int, int, int]  # autoregressive terms, differences, moving-average terms

NO_SEASON = (0, 0, 0)
TERMS = ((0, 1), (1, 1), (1, 0), (2, 1), (0, 2), (3, 0))  # the first serves an untuned model
SEASONAL_TERMS = ((0, 1), (1, 1), (1, 0))
SEASONAL_SHARE = 0.5  # of the variance of monthly changes, from which the season is differenced
ITERATIONS = {"full": 50, "small": 10}


@dataclass(frozen=True)
class Arima(Model):
    order: Order | None = None

    takes_signals: ClassVar[bool] = False

    def objection(self, history: History) -> str | None:
        if self.takes_signals and not chosen_signals(history):
            return "needs a signal that varies and overlaps the counts, and has none"
        return super().objection(history)

    def tune(self, history: History) -> Self:
        return replace(self, order=self._search(Series.of(history))[0])

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [self._forecast(Series.of(history)) for history in snapshot]

    def _seasonal_orders(self, series: Series) -> list[Order]:
        return [NO_SEASON]

    def _orders(self, series: Series, seasonal: Order) -> list[Order]:
        if self.order:
            return [self.order]
        differences = int(_has_unit_root(_differenced(series.logs, 0, seasonal[1])))
        return [(p, 1, q) if differences else (max(p, 1), 0, q) for p, q in TERMS]

    def _search(self, series: Series) -> tuple[Order, Order]:
        """The orders with the lowest AICc: the monthly terms first, then the seasonal ones."""
        seasonals = self._seasonal_orders(series)
        orders = list(dict.fromkeys(self._orders(series, seasonals[0])))
        if self.budget == "small":
            orders, seasonals = orders[:2], seasonals[:1]
        logs, signals = series.logs, self._signals(series)[: series.counted]
        if signals.size:  # their weights are fitted once, not again for every order
            weights = self._estimate(logs, signals, orders[0], seasonals[0]).params
            logs = logs - signals @ weights[: signals.shape[1]]
        scores: dict[tuple[Order, Order], float] = {}

        def score(order: Order, seasonal: Order) -> float:
            if (order, seasonal) not in scores:
                aicc = self._estimate(logs, signals[:, :0], order, seasonal).aicc
                scores[order, seasonal] = aicc if np.isfinite(aicc) else np.inf
            return scores[order, seasonal]

        order = min(orders, key=lambda order: score(order, seasonals[0]))
        return order, min(seasonals, key=lambda seasonal: score(order, seasonal))

    def _signals(self, series: Series) -> np.ndarray:
        """By month and signal, standardised on the counted months."""
        columns = [signal.values for signal in series.signals.values() if self.takes_signals]
        values = np.reshape(columns, (len(columns), len(series.months))).T
        past = values[: series.counted]
        return (values - past.mean(axis=0)) / past.std(axis=0).clip(min=LEAST_DEVIATION)

    def _estimate(self, logs: np.ndarray, signals: np.ndarray, order: Order, season: Order) -> Any:
        # Differencing beforehand halves the state, which makes the fit several times faster.
        with warnings.catch_warnings(action="ignore"):
            model = _sarimax(logs, signals, order, season, simple_differencing=True)
            start = np.where(np.arange(model.k_params) < signals.shape[1], 0.0, -0.3)
            return model.fit(start, maxiter=ITERATIONS[self.budget], disp=False, cov_type="none")

    def _forecast(self, series: Series) -> Forecast:
        seasonal = self._seasonal_orders(series)[0]
        order = self._orders(series, seasonal)[0]
        signals = self._signals(series)
        past, future = signals[: series.counted], signals[series.counted :]
        estimate = self._estimate(series.logs, past, order, seasonal)
        with warnings.catch_warnings(action="ignore"):
            fit = _sarimax(series.logs, past, order, seasonal).filter(
                estimate.params, cov_type="none"
            )
            predicted = fit.get_forecast(series.horizon, exog=future if future.size else None)
        variance = predicted.var_pred_mean
        for name, column, weight in zip(series.signals, past.T, estimate.params, strict=False):
            variance = variance + _estimation_variance(series, name, weight * column)
        centre = predicted.predicted_mean + np.nanmean(series.logs)
        return series.to_forecast(centre, np.sqrt(variance))


@dataclass(frozen=True)
class Sarima(Arima):
    seasonal_order: Order | None = None  # in steps of twelve months

    def tune(self, history: History) -> Self:
        order, seasonal_order = self._search(Series.of(history))
        return replace(self, order=order, seasonal_order=seasonal_order)

    def _seasonal_orders(self, series: Series) -> list[Order]:
        if self.seasonal_order:
            return [self.seasonal_order]
        changes = np.nan_to_num(np.diff(np.where(series.is_ordinary, series.logs, np.nan)))
        adjusted = (changes - np.diff(series.season[: series.counted])) * (changes != 0)
        differences = int(adjusted.var() < (1 - SEASONAL_SHARE) * changes.var())
        return [(p, 1, q) if differences else (1, 0, q) for p, q in SEASONAL_TERMS]


@dataclass(frozen=True)
class Arimax(Arima):
    takes_signals: ClassVar[bool] = True


@dataclass(frozen=True)
class Sarimax(Sarima):
    takes_signals: ClassVar[bool] = True


def _sarimax(
    logs: np.ndarray, signals: np.ndarray, order: Order, season: Order, **options: bool
) -> Any:
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    # A perfectly regular series has no likelihood to maximise, so it gets a trace of noise.
    trace = np.random.default_rng(0).normal(0, 1e-4, len(logs))
    return SARIMAX(
        logs - np.nanmean(logs) + trace,
        signals if signals.size else None,
        order=order,
        seasonal_order=(*season, 12),
        concentrate_scale=True,
        **options,
    )


def _differenced(logs: np.ndarray, monthly: int, yearly: int) -> np.ndarray:
    for _ in range(yearly):
        logs = logs[12:] - logs[:-12]
    return np.diff(logs, monthly)


def _has_unit_root(values: np.ndarray) -> bool:
    """By the KPSS test at the 5% level."""
    from statsmodels.tsa.stattools import kpss

    values = values[np.isfinite(values)]
    if len(values) < 12 or np.ptp(values) < LEAST_DEVIATION:
        return True
    with warnings.catch_warnings(action="ignore"):
        return bool(kpss(values, nlags=int(3 * np.sqrt(len(values)) / 13))[1] < 0.05)


def _estimation_variance(series: Series, name: str, effect: np.ndarray) -> np.ndarray:
    """What is added to the error in the months where a signal's value is itself a forecast."""
    months_unknown = np.cumsum(~series.signals[name].is_known[series.counted :])
    adjusted = effect - series.season_of(effect)[: series.counted]
    return np.append(0, wander(adjusted, series.horizon))[months_unknown] ** 2
