"""Past forecasts beside the counts that had arrived by some later day."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from models.backtest.plan import HORIZON, ORIGINS, BacktestPlan, Trial

BAND_STARTS = np.array([0, 1, 3, 12])  # months after the origin
# Neighbouring months' errors go together, so that this many are worth one that is independent.
# A judgement.
MONTHS_PER_DRAW = 2


class Scored(NamedTuple):
    trial: Trial
    steps: np.ndarray  # of its horizon that have been counted since
    actual: np.ndarray


def scored_by(plans: Iterable[BacktestPlan], as_of: date) -> Iterator[Scored]:
    """The last two years of the teachers' backtests, as a run on that day would have had them."""
    for plan in plans:
        trials = [trial for trial in plan.every_trial if trial.as_of <= as_of]
        if not (plan.is_teacher and trials):
            continue
        known = trials[-1].history
        for trial in trials[:-1]:
            elapsed = known.origin.ordinal - trial.history.origin.ordinal
            if trial.forecasts and 0 < elapsed <= min(ORIGINS, len(known.visitors)):
                actual = known.visitors[-elapsed:][:HORIZON]
                steps = np.flatnonzero(actual > 0)  # closures are the reading's to foresee
                yield Scored(trial, steps, actual[steps])


def band_of(steps: np.ndarray) -> np.ndarray:
    return np.searchsorted(BAND_STARTS, steps, side="right") - 1


def band_shares(steps: np.ndarray, borrowed: float) -> np.ndarray:
    """By band and month, what the month counts for: fully in its own band, less in the others."""
    return borrowed ** np.abs(np.arange(len(BAND_STARTS))[:, None] - band_of(steps))


def independent_draws(evidence: list[Scored], shares: list[np.ndarray]) -> np.ndarray:
    """By band. Forecasts of the same month share its luck, so each month counts at most once."""
    months: dict[tuple[str, int], np.ndarray] = {}
    for (trial, steps, _), share in zip(evidence, shares, strict=True):
        history = trial.history
        for step, column in zip(steps.tolist(), share.T, strict=True):
            month = history.profile.key, history.origin.ordinal + step
            months[month] = months.get(month, 0) + column
    return np.minimum(list(months.values()), 1).sum(axis=0) / MONTHS_PER_DRAW
