"""A rough, robust look at log counts: what known causes add, and how noisy each month is.

It compares each month with the same month a year before, so it needs no model of level or season.
"""

from typing import NamedTuple

import numpy as np

from models.history.months import by_year, known_median, rolling_median, usual_growth, usual_season

# Chosen on the development series of docs/benchmarks.md.
TYPICAL_NOISE, TYPICAL_MONTHS = 0.08, 4  # in logs, and the evidence that this guess counts for
LEAST_NOISE = 0.01
QUIET_MONTH_NOISE = 0.35  # a month with 1/e of the usual visitors has e**0.35 times the noise
POOLED_YEARS = 4  # of evidence that a calendar month is no noisier than its size suggests
FEAST_EVIDENCE = 3.0  # standard errors
FEAST_ERROR = 0.2  # of a feast's effect, from one year to the next


class Noise(NamedTuple):
    size: float  # the deviation of a usual month
    relative: np.ndarray  # each month's variance, over that of a usual month
    effects: np.ndarray  # of the causes, on each month


def measure_noise(logs: np.ndarray, causes: np.ndarray) -> Noise:
    """`causes` are feasts and signals by month. They run through the horizon, as the results do."""
    length = causes.shape[1]
    effects = _effects(logs, causes)
    wobble = _wobble(logs - effects[: len(logs)])
    season = np.nan_to_num(usual_season(logs)) * min(1, np.isfinite(wobble).sum() / 12)
    expected = np.exp(-QUIET_MONTH_NOISE * (season - np.median(season)))[np.arange(length) % 12]
    sizes = np.abs(wobble) / expected[: len(logs)]
    size = _deviation(sizes)

    years = by_year(np.minimum(sizes / size, 4) ** 2 / 2)
    own = (np.nansum(years, axis=0) + POOLED_YEARS) / (
        np.isfinite(years).sum(axis=0) + POOLED_YEARS
    )
    relative = expected**2 * own[(np.arange(length) - len(logs)) % 12]
    return Noise(size, relative + (FEAST_ERROR * effects / size) ** 2, effects)


def _wobble(logs: np.ndarray) -> np.ndarray:
    """Each month's change over a year, less that of the months around it."""
    yearly = np.append(np.full(12, np.nan), logs[12:] - logs[:-12])[: len(logs)]
    is_dense = np.convolve(np.isfinite(yearly), np.ones(9))[4:-4] >= 5
    return yearly - np.where(is_dense, rolling_median(yearly, 4), 12 * usual_growth(logs))


def _deviation(sizes: np.ndarray) -> float:
    sizes = sizes[np.isfinite(sizes)]
    # The mean of the smaller 70% is 0.47 deviations, and a yearly change has two months' noise.
    seen = (
        np.sort(sizes)[: int(0.7 * len(sizes)) + 1].mean() / 0.47 / np.sqrt(2) if len(sizes) else 1
    )
    share = len(sizes) / (len(sizes) + TYPICAL_MONTHS)
    return max(seen, LEAST_NOISE) ** share * TYPICAL_NOISE ** (1 - share)


def _effects(logs: np.ndarray, causes: np.ndarray) -> np.ndarray:
    """Admit causes one at a time, each at its median slope, while the evidence is strong."""
    effect = np.zeros(causes.shape[1])
    if len(logs) < 24:
        return effect
    moves = causes[:, 12 : len(logs)] - causes[:, : len(logs) - 12]
    is_telling = np.abs(moves) > np.abs(moves).max(axis=1, keepdims=True) / 3
    for _ in range(3):
        wobble = _wobble(logs - effect[: len(logs)])[12:]
        slopes = np.divide(wobble, moves, out=np.full(moves.shape, np.nan), where=is_telling)
        slope, months = np.nan_to_num(known_median(slopes)), np.isfinite(slopes).sum(axis=1)
        # Sums of absolute errors, so that no collapse can pass for a feast.
        gain = np.nansum(np.abs(wobble) - np.abs(wobble - slope[:, None] * moves), axis=1)
        strength = gain * (months >= 4) / (np.sqrt(2) * _deviation(np.abs(wobble)))
        best = strength.argmax()
        if strength[best] < FEAST_EVIDENCE**2 / 2:
            break
        effect += slope[best] * causes[best]
    return effect
