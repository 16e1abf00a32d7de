"""The TFT's linear path: a sparse, robust Bayesian regression of departures on earlier ones.

A hundred windows are too few for a network to learn a slope precisely, and it cannot follow a
signal beyond the range that it was trained on, as a collapse asks. So it learns what this leaves.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

ITERATIONS = 25
# Both are judgements, checked on the development seeds of benchmarks/simulated.py.
TAIL_DEGREES = 4.0  # of freedom of the errors' t distribution
SPARSITY = 1.5  # at 1, the priors maximise the evidence; above it, weak groups drop out sooner
LUCK = 1.0  # standard errors by which a gain is marked down; a judgement


@dataclass(frozen=True, eq=False)
class Regression:
    slopes: np.ndarray
    left_out_errors: np.ndarray  # of each row, had it not been fitted
    overlap: int

    @classmethod
    def fit(cls, inputs: np.ndarray, target: np.ndarray, groups: np.ndarray, overlap: int) -> Self:
        """The columns of a group share a prior variance, which is learned too.

        `overlap` neighbouring rows share their luck, and count as one.
        """
        units = np.sqrt(np.mean(inputs**2, axis=0)) + 1e-9
        inputs, weights = inputs / units, np.ones(len(target))
        noise = np.mean(target**2) + 1e-9
        priors = np.full(groups.max() + 1, noise)
        for _ in range(ITERATIONS):
            weighted = inputs.T * weights / (noise * overlap)
            covariance = np.linalg.inv(weighted @ inputs + np.diag(1 / priors[groups]))
            slopes = covariance @ weighted @ target
            determined = np.bincount(groups, 1 - covariance.diagonal() / priors[groups])
            priors = np.bincount(groups, slopes**2) / (SPARSITY * determined.clip(min=1e-9)) + 1e-9
            errors = target - inputs @ slopes
            noise = weights @ errors**2 / max(len(target) - determined.sum(), 1) + 1e-9
            weights = (TAIL_DEGREES + 1) / (TAIL_DEGREES + errors**2 / noise)
        leverage = ((inputs @ covariance) * weighted.T).sum(axis=1)
        return cls(slopes / units, errors / (1 - leverage).clip(min=0.1), overlap)

    def gain_over(self, other: Self, weights: np.ndarray) -> float:
        """In logs, how much smaller its weighted error is on the same rows, beyond luck."""
        errors = weights * np.abs([other.left_out_errors, self.left_out_errors]) + 1e-9
        means = errors.mean(axis=1)
        # The standard error of a log ratio of means, by the delta method.
        luck = np.std(errors[0] / means[0] - errors[1] / means[1])
        luck *= np.sqrt(self.overlap / errors.shape[1])
        return max(float(np.log(means[0] / means[1]) - LUCK * luck), 0)
