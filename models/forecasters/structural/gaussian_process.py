"""A Gaussian process whose covariance is a sum of parts, each of a size that the data decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack

NEWTON_STEPS = 3
OUTLIER_DEVIATIONS = 2.65
JITTER = 1e-8


class Part(NamedTuple):
    covariance: np.ndarray  # between all months, known or not
    size: float  # the likeliest multiplier, before the data is seen
    doubt: float = 1.2  # the prior deviation of the multiplier's logarithm


@dataclass(frozen=True, eq=False)
class Posterior:
    sizes: dict[str, float]
    known: np.ndarray  # the months that have a value
    months: np.ndarray  # those, then the months ahead
    factor: np.ndarray  # the lower Cholesky factor of their covariance
    weights: np.ndarray  # of the known months in any conditional mean

    def mean(self, covariance: np.ndarray) -> np.ndarray:
        """The expected path, in all months, of a part with this covariance."""
        return covariance[:, self.known] @ self.weights


def condition(values: np.ndarray, fixed: np.ndarray, parts: Mapping[str, Part]) -> Posterior:
    """Find the parts' likeliest sizes, and condition on the values, which have mean zero.

    The covariances run on past the values, through the months to forecast.
    """
    known = np.flatnonzero(np.isfinite(values))
    stack = np.array([part.covariance for part in parts.values()])
    prior = np.log([part.size for part in parts.values()])
    precision = np.array([part.doubt**-2 for part in parts.values()])
    log_sizes, excess = _fit(
        values[known], _among(fixed, known), _among(stack, known), prior, precision
    )

    sizes = np.exp(log_sizes)
    months = np.append(known, np.arange(len(values), len(fixed)))
    covariance = _among(fixed + np.tensordot(sizes, stack, 1), months)
    covariance += np.diag(np.append(excess, np.zeros(len(months) - len(known))) + JITTER)
    factor = cholesky(covariance, lower=True, check_finite=False)
    weights = cho_solve((factor[: len(known), : len(known)], True), values[known])
    return Posterior(dict(zip(parts, sizes, strict=True)), known, months, factor, weights)


def _fit(
    values: np.ndarray,
    fixed: np.ndarray,
    stack: np.ndarray,
    prior: np.ndarray,
    precision: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Log sizes by damped average-information steps, and the extra variance of each outlier."""
    flat = stack.reshape(len(stack), -1)
    log_sizes, excess = prior, np.zeros(len(values))
    for _ in range(NEWTON_STEPS):
        sizes = np.exp(log_sizes)
        inverse = _inverse(fixed + (sizes @ flat).reshape(fixed.shape) + np.diag(excess + JITTER))
        weights = inverse @ values
        paths = sizes[:, None] * (stack @ weights)
        gradient = (paths @ weights - sizes * (flat @ inverse.ravel())) / 2
        curvature = paths @ inverse @ paths.T / 2 + np.diag(precision + 0.5)
        step = np.linalg.solve(curvature, gradient - precision * (log_sizes - prior))
        log_sizes = log_sizes + step.clip(-1, 1)

        left_out_variance = 1 / inverse.diagonal()
        left_out_error = weights * left_out_variance
        excess = (excess + (left_out_error / OUTLIER_DEVIATIONS) ** 2 - left_out_variance).clip(0)
    return log_sizes, excess


def _inverse(covariance: np.ndarray) -> np.ndarray:
    lower, _ = lapack.dpotri(cholesky(covariance, lower=True, check_finite=False), lower=True)
    return lower + lower.T - np.diag(lower.diagonal())


def _among(covariance: np.ndarray, months: np.ndarray) -> np.ndarray:
    if months[-1] == len(months) - 1:  # a slice is several times faster
        return covariance[..., : len(months), : len(months)].copy()
    return covariance.take(months, axis=-1).take(months, axis=-2)
