"""A Gaussian process whose covariance is a sum of parts, each of a size that the data decides."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack

NEWTON_STEPS = 3
OUTLIER_DEVIATIONS = 2.65  # a month further than this from the others' prediction counts less
JITTER = 1e-8


class Part(NamedTuple):
    covariance: np.ndarray  # between all months, known or not
    size: float  # the prior median of its multiplier
    log_deviation: float = 1.2  # of the multiplier's prior


class Regressors(NamedTuple):
    """Each coefficient's prior is a mixture of normal distributions around zero."""

    values: np.ndarray  # by regressor and month
    deviations: np.ndarray  # by regressor and component
    chances: np.ndarray


@dataclass(frozen=True, eq=False)
class Posterior:
    sizes: dict[str, float]
    coefficients: np.ndarray  # the regressors' means
    covariance: np.ndarray  # the prior's, between all months, with the sizes found
    factor: np.ndarray  # its lower Cholesky factor


def condition(
    values: np.ndarray, fixed: np.ndarray, parts: Mapping[str, Part], regressors: Regressors
) -> Posterior:
    """Find the likeliest sizes of the parts and the regressors, given values with mean zero.

    The covariances run on past the values, through the months to forecast.
    """
    known, columns = len(values), regressors.values
    stack = np.array([part.covariance for part in parts.values()])
    past = np.ascontiguousarray(stack[:, :known, :known])
    flat = past.reshape(len(parts), -1)
    prior = np.log([part.size for part in parts.values()])
    precision = np.array([part.log_deviation**-2 for part in parts.values()])
    log_sizes, excess = prior, np.zeros(known)
    variances = np.exp((regressors.chances * np.log(regressors.deviations**2)).sum(axis=1))
    for _ in range(NEWTON_STEPS):
        sizes = np.exp(log_sizes)
        covariance = fixed[:known, :known] + (sizes @ flat).reshape(known, known)
        covariance += columns[:, :known].T * variances @ columns[:, :known]
        inverse = _inverse(covariance + np.diag(excess + JITTER))
        weights = inverse @ values

        # A damped average-information step.
        paths = sizes[:, None] * (past @ weights)
        gradient = (paths @ weights - sizes * (flat @ inverse.ravel())) / 2
        curvature = paths @ inverse @ paths.T / 2 + np.diag(precision + 0.5)
        step = np.linalg.solve(curvature, gradient - precision * (log_sizes - prior))
        log_sizes = log_sizes + step.clip(-1, 1)
        variances = _regressor_variances(regressors, variances, inverse, weights)

        left_out_variance = 1 / inverse.diagonal()
        left_out_error = weights * left_out_variance
        excess = (excess + (left_out_error / OUTLIER_DEVIATIONS) ** 2 - left_out_variance).clip(0)

    sizes = np.exp(log_sizes)
    covariance = fixed + np.tensordot(sizes, stack, 1) + columns.T * variances @ columns
    covariance += np.diag(np.pad(excess, (0, len(fixed) - known)) + JITTER)
    factor = cholesky(covariance, lower=True, check_finite=False)
    weights = cho_solve((factor[:known, :known], True), values, check_finite=False)
    coefficients = variances * (columns[:, :known] @ weights)
    return Posterior(dict(zip(parts, sizes, strict=True)), coefficients, covariance, factor)


def _regressor_variances(
    regressors: Regressors, variances: np.ndarray, inverse: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each, the variance of a normal prior that would shrink it as its mixture does."""
    columns = regressors.values[:, : len(weights)]
    information = ((columns @ inverse) * columns).sum(axis=1)
    unshrunk = 1 / (1 - variances * information).clip(min=1e-6)
    information, score = (information * unshrunk)[:, None], (columns @ weights * unshrunk)[:, None]
    ratios = regressors.deviations**2 * information
    evidence = (score**2 * regressors.deviations**2 / (1 + ratios) - np.log1p(ratios)) / 2
    odds = regressors.chances * np.exp(evidence - evidence.max(axis=1, keepdims=True))
    kept = odds / (1 + ratios)
    return (kept * regressors.deviations**2).sum(axis=1) / kept.sum(axis=1)


def _inverse(covariance: np.ndarray) -> np.ndarray:
    lower, _ = lapack.dpotri(cholesky(covariance, lower=True, check_finite=False), lower=True)
    return lower + lower.T - np.diag(lower.diagonal())
