"""How backtests widen or narrow the ensemble's intervals."""

import numpy as np

from models.backtest.scoring import BAND_STARTS, Scored, band_of, band_shares, independent_draws
from models.backtest.shrinkage import Prior
from models.quantiles import COLUMNS, MEDIAN

# Of the log of the factor that would have made the 80% interval hold. All are judgements,
# checked on the suites of docs/benchmarks.md.
MISFIT = Prior(usual=0.1, rare=1.5, rare_chance=0.01)
LUCK, LUCK_OF_A_DRAW = 0.25, 0.8
BORROWED = 0.5  # what a month counts for in the next band of horizons
TYPICAL_MISS = 0.409  # the 40th percentile of a normal error's size, over its 80th
LOW, HIGH = COLUMNS.index("q10"), COLUMNS.index("q90")


def width_factors(evidence: list[Scored], blends: list[np.ndarray]) -> np.ndarray:
    """By band of horizons."""
    if not any(len(scored.steps) for scored in evidence):
        return np.ones(len(BAND_STARTS))
    quantiles = np.concatenate([blend[s.steps] for s, blend in zip(evidence, blends, strict=True)])
    actual = np.concatenate([scored.actual for scored in evidence])
    low, median, high = quantiles[:, [LOW, MEDIAN, HIGH]].T
    reach = np.where(actual > median, high - median, median - low)
    misses = (np.abs(actual - median) / reach.clip(min=1e-9)).clip(0.02, 50)
    shares = [band_shares(scored.steps, BORROWED) for scored in evidence]
    order = np.argsort(misses)
    below = np.hstack(shares)[:, order].cumsum(axis=1)
    needed = np.array([np.interp(0.8 * row[-1], row, np.log(misses[order])) for row in below])
    # A shock that nothing foretold spoils a share of the months; an interval of the wrong width
    # spoils all. So the typical month must agree.
    typical = np.array(
        [np.interp(0.4 * row[-1], row, np.log(misses[order] / TYPICAL_MISS)) for row in below]
    )
    seen = np.median([needed, typical, 0 * needed], axis=0)
    variance = LUCK**2 + LUCK_OF_A_DRAW**2 / independent_draws(evidence, shares)
    return np.exp(MISFIT.believed(seen, variance))


def widened(quantiles: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Below the median in ratios, so that a wider range neither reaches zero nor leaves it."""
    median, factor = quantiles[:, [MEDIAN]], factors[band_of(np.arange(len(quantiles))), None]
    ratios = np.divide(quantiles, median, out=np.zeros(quantiles.shape), where=median > 0)
    return np.where(
        quantiles < median,
        median * ratios.clip(max=1) ** factor,
        median + factor * (quantiles - median),
    )
