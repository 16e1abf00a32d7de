"""ARIMA on log counts, with or without a season and signals, fitted by statsmodels."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from models.forecasters.log_series import FEWEST_MONTHS, LEAST_DEVIATION, Series, wander
from models.history.signals import chosen_signals
from models.history.snapshot import History
from models.model import Forecast, Model

Order = tuple[int, int, int]  # autoregressive terms, differences, moving-average terms

NO_SEASON = (0, 0, 0)
# By the number of differences. The first of each serves an untuned model.
ORDERS = {
    0: [(1, 0, 1), (1, 0, 0), (2, 0, 1), (1, 0, 2), (3, 0, 0)],
    1: [(0, 1, 1), (1, 1, 1), (1, 1, 0), (2, 1, 1), (3, 1, 0)],
}
SEASONAL_ORDERS = {0: [(1, 0, 1), (1, 0, 0), (0, 0, 1)], 1: [(0, 1, 1), (1, 1, 1)]}
ITERATIONS = {"full": 50, "small": 10}


@dataclass(frozen=True)
class Arima(Model):
    order: Order | None = None

    def objection(self, history: History) -> str | None:
        objection = super().objection(history)
        if not objection and self.uses_signals and not chosen_signals(history):
            return "needs a signal that varies and overlaps the counts, and has none"
        return objection

    def tune(self, history: History) -> Self:
        return replace(self, order=self._search(Series.of(history))[0])

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [self._forecast(Series.of(history)) for history in snapshot]

    def _seasonal_orders(self, series: Series) -> list[Order]:
        return [NO_SEASON]

    def _orders(self, series: Series, seasonal: Order) -> list[Order]:
        if self.order:
            return [self.order]
        logs = _calm_logs(series)
        return ORDERS[_differences(logs[12:] - logs[:-12] if seasonal[1] else logs)]

    def _search(self, series: Series) -> tuple[Order, Order]:
        """The orders with the lowest AICc: the monthly terms first, then the seasonal ones."""
        seasonals = self._seasonal_orders(series)
        orders = self._orders(series, seasonals[0])
        if self.budget == "small":
            orders, seasonals = orders[:2], seasonals[:1]
        logs, signals = _calm_logs(series), self._signals(series)[: series.counted]
        if signals.size:  # their weights are fitted once, not again for every order
            fit = self._estimate(logs, signals, orders[0], seasonals[0])
            logs = logs - signals @ fit.params[: signals.shape[1]]

        @cache
        def score(order: Order, seasonal: Order) -> float:
            aicc = self._estimate(logs, signals[:, :0], order, seasonal).aicc
            return aicc if np.isfinite(aicc) else np.inf

        order = min(orders, key=lambda order: score(order, seasonals[0]))
        return order, min(seasonals, key=lambda seasonal: score(order, seasonal))

    def _signals(self, series: Series) -> np.ndarray:
        """By month and signal, standardised on the counted months."""
        columns = [signal.values for signal in series.signals.values() if self.uses_signals]
        values = np.reshape(columns, (len(columns), len(series.months))).T
        past = values[: series.counted]
        return (values - past.mean(axis=0)) / past.std(axis=0).clip(min=LEAST_DEVIATION)

    def _estimate(self, logs: np.ndarray, signals: np.ndarray, order: Order, season: Order) -> Any:
        with warnings.catch_warnings(action="ignore"):
            # Differencing beforehand is several times faster, but it widens every gap.
            model = _state_space(logs, signals, order, season, simple_differencing=True)
            if np.isfinite(model.endog).sum() < np.isfinite(logs).sum() / 2:
                model = _state_space(logs, signals, order, season)
            if not model.k_params:
                return model.filter([])
            start = np.array([_start(name) for name in model.param_names])
            return model.fit(start, maxiter=ITERATIONS[self.budget], disp=False, cov_type="none")

    def _forecast(self, series: Series) -> Forecast:
        seasonal = self._seasonal_orders(series)[0]
        order = self._orders(series, seasonal)[0]
        signals, held = self._signals(series), np.zeros(len(series.months))
        if seasonal[1] and not order[1]:
            held = _drift(series) * np.arange(len(held))  # or growth would stop at the origin
        logs = series.logs - held[: series.counted]
        past, future = signals[: series.counted], signals[series.counted :]
        parameters = self._estimate(logs, past, order, seasonal).params
        with warnings.catch_warnings(action="ignore"):
            fit = _state_space(logs, past, order, seasonal).filter(parameters, cov_type="none")
            predicted = fit.get_forecast(series.horizon, exog=future if future.size else None)
        variance = predicted.var_pred_mean
        for name, column, weight in zip(series.signals, past.T, parameters, strict=False):
            variance = variance + _signal_variance(series, name, weight * column)
        centre = predicted.predicted_mean + np.nanmean(logs) + held[series.counted :]
        return series.to_forecast(centre, np.sqrt(variance))


@dataclass(frozen=True)
class Sarima(Arima):
    seasonal_order: Order | None = None  # in steps of twelve months

    def tune(self, history: History) -> Self:
        order, seasonal_order = self._search(Series.of(history))
        return replace(self, order=order, seasonal_order=seasonal_order)

    def _seasonal_orders(self, series: Series) -> list[Order]:
        """With a yearly difference where the season explains over half of the monthly changes."""
        if self.seasonal_order:
            return [self.seasonal_order]
        changes = np.diff(_calm_logs(series))
        unexplained = changes - np.diff(series.season[: series.counted])
        return SEASONAL_ORDERS[int(np.nansum(unexplained**2) < np.nansum(changes**2) / 2)]


@dataclass(frozen=True)
class Arimax(Arima):
    uses_signals: ClassVar[bool] = True


@dataclass(frozen=True)
class Sarimax(Sarima):
    uses_signals: ClassVar[bool] = True


def _calm_logs(series: Series) -> np.ndarray:
    """Orders are chosen on counts, not on the reading's estimates."""
    if series.is_ordinary.sum() < FEWEST_MONTHS:
        return series.logs
    return np.where(series.is_ordinary, series.logs, np.nan)


def _drift(series: Series) -> float:
    logs = _calm_logs(series)
    yearly = logs[12:] - logs[:-12]
    return float(np.nanmedian(yearly)) / 12 if np.isfinite(yearly).any() else 0.0


def _state_space(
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


def _start(parameter: str) -> float:
    """Where the optimiser begins. The library's own guess is a regression that gaps can break."""
    return {"ar.L1": 0.5, "ar.S.L12": 0.5, "ma.L1": -0.3, "ma.S.L12": -0.3}.get(parameter, 0.0)


def _differences(values: np.ndarray) -> int:
    """None where the KPSS test, at the 5% level, finds the values stationary."""
    from statsmodels.tsa.stattools import kpss

    values = values[np.isfinite(values)]
    if len(values) < 12 or np.ptp(values) < LEAST_DEVIATION:
        return 1
    with warnings.catch_warnings(action="ignore"):
        return int(kpss(values, nlags=int(3 * np.sqrt(len(values)) / 13))[1] < 0.05)


def _signal_variance(series: Series, name: str, effect: np.ndarray) -> np.ndarray:
    """What is added to the error in the months where a signal's value is itself a forecast."""
    months_unknown = np.cumsum(~series.signals[name].is_known[series.counted :])
    adjusted = effect - series.season_of(effect)[: series.counted]
    return np.append(0, wander(adjusted, series.horizon))[months_unknown] ** 2
