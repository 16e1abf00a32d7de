"""Combine the members' forecasts into the one that is published.

Weights and widths are learned from nothing later than a trial's own date, so that a backtest of the
ensemble is what would have been published that day.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

import numpy as np

from models.backtest.calibration import widened, width_factors
from models.backtest.plan import BacktestPlan, Trial
from models.backtest.scoring import band_of, scored_by
from models.backtest.second_opinion import Yardsticks
from models.backtest.weighting import signal_factors, weight_factors
from models.history.reading import PastReading
from models.history.snapshot import History, View
from models.model import Model
from models.quantiles import MEDIAN

# All are judgements.
DECISIVE_GAIN = 0.2  # in logs: of signals over the counts alone
FADING_MONTHS = 12  # in which a member's weight halves, beyond the horizon that it was tested at


@dataclass(frozen=True, eq=False)
class Combination:
    quantiles: np.ndarray
    weights: dict[str, np.ndarray]  # by model, then month; each month's add up to one
    reading: PastReading
    # By model: the visitors a month by which the second opinion moved the blend, in holding it.
    corrections: dict[str, np.ndarray]


class Ensemble:
    def __init__(
        self,
        plans: Sequence[BacktestPlan],
        members: Mapping[str, Model],
        readings: Mapping[History, PastReading],
    ) -> None:
        self.teachers = [plan for plan in plans if plan.is_teacher]
        self.members, self.readings = members, readings
        self._learned_by, self._held = cache(self._learn), cache(self._hold)

    def combine(self, trial: Trial) -> Combination:
        factors, widths = self._learned_by(trial.as_of)
        weights, held = self._weights(trial, factors), self._hold(trial)
        corrections = {
            name: weights[name] * (held[name] - forecast.quantiles)[:, MEDIAN]
            for name, forecast in trial.forecasts.items()
            # A member that sees the raw counts is off for a cause that the reading knows.
            if self.members[name].view is not View.RAW
            and not np.allclose(held[name][:, MEDIAN], forecast.quantiles[:, MEDIAN])
        }
        quantiles = widened(_blend(held, weights), widths)
        return Combination(quantiles, weights, self.readings[trial.history], corrections)

    def _hold(self, trial: Trial) -> dict[str, np.ndarray]:
        members = {name: forecast.quantiles for name, forecast in trial.forecasts.items()}
        if len(self.members) == 1:  # who asks for one model gets that model
            return members
        yardsticks = Yardsticks(trial.history, self.readings[trial.history])
        held = {name: yardsticks.held(quantiles) for name, quantiles in members.items()}
        for name, forecast in trial.forecasts.items():
            # The yardsticks know no signals, so they cannot judge a month that those have settled.
            informed = np.flatnonzero(np.greater(forecast.signal_gains, DECISIVE_GAIN))
            held[name][informed] = forecast.quantiles[informed]
        return held

    def _weights(
        self, trial: Trial, factors: Mapping[str, np.ndarray] | None
    ) -> dict[str, np.ndarray]:
        steps, sizes = np.arange(trial.history.horizon), {}
        for name in trial.forecasts:
            member = self.members[name]
            untested = (steps + 1 - member.tested_months).clip(min=0)
            learned = 1 if factors is None else factors[name][band_of(steps)]
            sizes[name] = member.prior_weight * learned * 0.5 ** (untested / FADING_MONTHS)
            sizes[name] *= signal_factors(trial.forecasts[name])
        total = sum(sizes.values())
        return {name: size / total for name, size in sizes.items()}

    def _learn(self, as_of: date) -> tuple[Mapping[str, np.ndarray], np.ndarray]:
        evidence = list(scored_by(self.teachers, as_of))

        def blends(factors: Mapping[str, np.ndarray] | None) -> list[np.ndarray]:
            return [_blend(self._held(t), self._weights(t, factors)) for t, _, _ in evidence]

        factors = weight_factors(evidence, blends(None))
        return factors, width_factors(evidence, blends(factors))


def _blend(members: Mapping[str, np.ndarray], weights: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.sum([weights[name][:, None] * each for name, each in members.items()], axis=0)
