"""The levels at which every forecast is stated."""

from statistics import NormalDist

import numpy as np

LEVELS = np.array([5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95]) / 100
COLUMNS = [f"q{round(level * 100):02}" for level in LEVELS]
MEDIAN = COLUMNS.index("q50")
NORMAL_SCORES = np.array([NormalDist().inv_cdf(level) for level in LEVELS])


def normal_quantiles(centre: np.ndarray, deviation: np.ndarray) -> np.ndarray:
    return centre[..., None] + deviation[..., None] * NORMAL_SCORES


def tidy(quantiles: np.ndarray) -> np.ndarray:
    """Ordered, and never negative."""
    return np.sort(quantiles, axis=-1).clip(min=0)


def quantile_loss(quantiles: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Twice the mean pinball loss over q10 to q90, which puts it on the scale of an error."""
    error = actual[..., None] - quantiles[..., 1:-1]
    return 2 * np.maximum(LEVELS[1:-1] * error, (LEVELS[1:-1] - 1) * error).mean(axis=-1)
