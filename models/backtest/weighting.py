"""How backtests move the members' weights from their priors."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from models.backtest.scoring import BAND_STARTS, Scored, band_shares, independent_draws
from models.backtest.shrinkage import Prior
from models.model import Forecast
from models.quantiles import quantile_loss

# Of a member's log loss relative to the prior blend's. All are judgements, checked on the suites of
# docs/benchmarks.md. LUCK is how far it varies from one two-year period to the next.
ADVANTAGE = Prior(usual=0.05, rare=0.7, rare_chance=0.05)
LUCK, LUCK_OF_A_DRAW = 0.15, 0.45
SHARPNESS = 10.0  # a loss believed to be 10% lower multiplies a weight by about 2.7
BORROWED = 0.1  # what a month counts for in the next band of horizons
LARGEST_ADVANTAGE = 2.0
# Signals that cut its error by a quarter give a member at the default prior about half the weight.
# Chosen on the development seeds of benchmarks/simulated.py.
SIGNAL_SHARPNESS = 16.0


def weight_factors(evidence: list[Scored], blends: list[np.ndarray]) -> Mapping[str, np.ndarray]:
    """By model and band of horizons, from the origins at which every model was backtested."""
    full = [
        (s, b) for s, b in zip(evidence, blends, strict=True) if s.trial.is_full and len(s.steps)
    ]
    factors: dict[str, np.ndarray] = defaultdict(lambda: np.ones(len(BAND_STARTS)))
    for model in {model for scored, _ in full for model in scored.trial.forecasts}:
        its = [(scored, blend) for scored, blend in full if model in scored.trial.forecasts]
        shares = [band_shares(scored.steps, BORROWED) for scored, _ in its]
        losses: dict[str, np.ndarray] = defaultdict(lambda: np.full((2, len(BAND_STARTS)), 1e-9))
        for ((trial, steps, actual), blend), share in zip(its, shares, strict=True):
            both = np.array([trial.forecasts[model].quantiles[steps], blend[steps]])
            losses[trial.history.profile.key] += quantile_loss(both, actual) @ share.T
        own, blended = np.stack(list(losses.values()), axis=1)
        advantage = np.log(blended / own).clip(-LARGEST_ADVANTAGE, LARGEST_ADVANTAGE).mean(axis=0)
        draws = independent_draws([scored for scored, _ in its], shares)
        variance = LUCK**2 + LUCK_OF_A_DRAW**2 / draws
        factors[model] = np.exp(SHARPNESS * ADVANTAGE.believed(advantage, variance))
    return factors


def signal_factors(forecast: Forecast) -> np.ndarray:
    """By month ahead. Signals prove their worth on a whole history, long before six origins can."""
    gains = np.pad(forecast.signal_gains, (0, len(forecast.quantiles) - len(forecast.signal_gains)))
    return np.exp(SIGNAL_SHARPNESS * gains.clip(max=LARGEST_ADVANTAGE))
