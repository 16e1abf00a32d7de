"""Combine the members' forecasts into the one that is published, and calibrate it.

Weights and widths are pooled over destinations and shrunk towards their priors: a few backtests
of one series say little, and choosing its winner overfits.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from models.backtest.plan import HORIZON, BacktestPlan, Trial
from models.history.disruptions import disrupted_months, open_counts
from models.history.snapshot import History
from models.quantiles import COLUMNS, MEDIAN, pinball

SHARPNESS = 6.0  # with ample evidence, a loss lower by 10% multiplies a weight by about 1.8
HALF_CONVINCING = 300  # distinct months scored, at which evidence and prior count alike
BAND_STARTS = np.array([0, 3, 12])  # months after the origin
UNCHANGED = np.ones(len(BAND_STARTS))
WIDEST = 2.0
LOW, HIGH = COLUMNS.index("q10"), COLUMNS.index("q90")


@dataclass(frozen=True, eq=False)
class Combination:
    quantiles: np.ndarray
    weights: dict[str, float]  # by model; they add up to one


class Scored(NamedTuple):
    trial: Trial
    steps: np.ndarray  # of its horizon that have been counted since
    actual: np.ndarray


def combine(plans: Sequence[BacktestPlan], priors: Mapping[str, float]) -> dict[Trial, Combination]:
    """A combination for each trial with a forecast, from nothing learned after its date."""
    by_date: dict[date, list[Trial]] = defaultdict(list)
    for plan in plans:
        for trial in plan.trials:
            if trial.forecasts:
                by_date[trial.as_of].append(trial)
    witnesses = [plan for plan in plans if len(plan.costly) > 1]
    blends: dict[Trial, np.ndarray] = {}
    combinations = {}
    for as_of, trials in sorted(by_date.items()):
        evidence = [scored for plan in witnesses for scored in _scored(plan, as_of)]
        learned = _merits(evidence, blends, priors), _widths(evidence, blends)
        for trial in trials:
            # How models fared in calm times says nothing of how they fare in a disruption.
            merits, widths = learned if _was_calm(trial.history) else (priors, UNCHANGED)
            total = sum(merits[model] for model in trial.forecasts)
            weights = {model: merits[model] / total for model in trial.forecasts}
            blend = np.sum([weights[m] * f.quantiles for m, f in trial.forecasts.items()], axis=0)
            blends[trial] = blend
            combinations[trial] = Combination(_widened(blend, widths), weights)
    return combinations


def _scored(plan: BacktestPlan, as_of: date) -> list[Scored]:
    """The backtests of all models, beside the ordinary counts that were known on that date."""
    earlier = [trial for trial in plan.costly if trial.as_of <= as_of]
    if len(earlier) < 2:
        return []
    known = earlier[-1].history
    counts = np.where(disrupted_months(known), np.nan, open_counts(known))
    scored = []
    for trial in earlier[:-1]:
        first = trial.history.origin.ordinal + 1 - known.start.ordinal
        actual = counts[max(first, 0) :][:HORIZON]
        steps = np.flatnonzero(np.isfinite(actual))
        if trial.forecasts and first >= 0 and len(steps) and _was_calm(trial.history):
            scored.append(Scored(trial, steps, actual[steps]))
    return scored


def _was_calm(history: History) -> bool:
    return not disrupted_months(history)[-1]


def _merits(
    evidence: Sequence[Scored], blends: Mapping[Trial, np.ndarray], priors: Mapping[str, float]
) -> dict[str, float]:
    """Each prior, moved by the model's loss relative to the blend's at the same origins."""
    losses: dict[str, dict[str, np.ndarray]] = defaultdict(lambda: defaultdict(lambda: np.zeros(2)))
    for trial, steps, actual in evidence:
        blend_loss = pinball(blends[trial][steps], actual).sum()
        for model, forecast in trial.forecasts.items():
            loss = pinball(forecast.quantiles[steps], actual).sum()
            losses[model][trial.history.profile.key] += (loss, blend_loss)
    merits = dict(priors)
    for model, by_destination in losses.items():
        own, blend = np.transpose(list(by_destination.values())) + 1e-9
        excess = np.log(own / blend).clip(-1, 1).mean()
        merits[model] *= np.exp(-SHARPNESS * _conviction(evidence) * excess)
    return merits


def _widths(evidence: Sequence[Scored], blends: Mapping[Trial, np.ndarray]) -> np.ndarray:
    """By band, the factor that would have made the 80% interval hold."""
    misses, bands = [np.empty(0)], [np.empty(0)]
    for trial, steps, actual in evidence:
        low, median, high = blends[trial][steps][:, [LOW, MEDIAN, HIGH]].T
        reach = np.where(actual > median, high - median, median - low)
        misses.append(np.abs(actual - median)[reach > 0] / reach[reach > 0])
        bands.append(_band(steps[reach > 0]))
    miss, band = np.concatenate(misses), np.concatenate(bands)
    if not len(miss):
        return UNCHANGED
    # Each band leans on the others, which have the same months' luck.
    needed = [
        np.quantile(np.append(miss, miss[band == index].repeat(2)), 0.8)
        for index in range(len(BAND_STARTS))
    ]
    return np.clip(needed, 1 / WIDEST, WIDEST) ** _conviction(evidence)


def _conviction(evidence: Sequence[Scored]) -> float:
    longest: dict[str, int] = defaultdict(int)
    for trial, steps, _ in evidence:
        key = trial.history.profile.key
        longest[key] = max(longest[key], len(steps))
    months = sum(longest.values())
    return months / (months + HALF_CONVINCING)


def _band(steps: np.ndarray) -> np.ndarray:
    return np.searchsorted(BAND_STARTS, steps, side="right") - 1


def _widened(quantiles: np.ndarray, widths: np.ndarray) -> np.ndarray:
    median = quantiles[:, [MEDIAN]]
    factors = widths[_band(np.arange(len(quantiles)))]
    return (median + factors[:, None] * (quantiles - median)).clip(min=0)
