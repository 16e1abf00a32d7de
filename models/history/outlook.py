"""What the explanations that survive imply for the months ahead, as a mixture."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from models.history import switching
from models.history.closures import Closures
from models.history.months import each_year
from models.history.switching import (
    GAP,
    LEVEL,
    SEASON,
    SLOPE,
    SPELL,
    STEPPED,
    Evidence,
    Explanations,
)
from models.quantiles import LEVELS, MEDIAN, normal_quantiles

NEGLIGIBLE = 1e-3  # a sequence's weight, or a month's chance of being empty
BISECTIONS = 12
# Chosen on the development series of docs/benchmarks.md.
GROWTH_DAMPING = 0.97  # a month
RECOVERY = 0.91  # the share of a gap that is expected to remain a month later
GAP_RANGE = 0.5  # the share of the filter's variance in a gap that a forecast carries
OVERSHOOT = 0.3  # in logs: the largest deviation by which a recovery may pass the usual path
# A doubt is worth telling if an explanation this likely moves the next year this much, in logs.
WORTH_TELLING = 0.1, 0.2


class Doubt(NamedTuple):
    """The latest counts have two readings, which give different years."""

    months: int  # how many of the last counts are in question
    low: float  # the next twelve months' visitors, by each reading
    high: float
    high_chance: float


class Outlook(NamedTuple):
    """Arrays are by month ahead, and quantiles then by level."""

    usual_quantiles: np.ndarray
    factors: np.ndarray  # that turn quantiles of the usual path into those of the counts
    zero_chance: np.ndarray
    open_zeros: int  # undeclared ones, with which the counts end
    gaps: np.ndarray  # those expected, in logs
    doubt: Doubt | None


def outlook_of(
    explanations: Explanations, evidence: Evidence, effects: np.ndarray, closures: Closures
) -> Outlook:
    """`effects` are those of feasts and signals in the months ahead, which the filter left out."""
    horizon, weights = len(effects), explanations.weights
    usual, calm = _usual_paths(explanations, evidence.relative_noise[-horizon:])
    usual += effects
    deviation = np.sqrt(weights @ calm)
    log_quantiles = normal_quantiles(weights @ usual, deviation)

    kept = weights > NEGLIGIBLE
    weights, usual = weights[kept] / weights[kept].sum(), usual[kept]
    gaps, gap_variances = (each[kept] for each in _gap_paths(explanations, horizon))
    zero_chance = np.where(closures.zero_chance > NEGLIGIBLE, closures.zero_chance, 0)
    levels = (LEVELS - zero_chance[:, None]) / (1 - zero_chance[:, None]).clip(min=1e-9)
    mixture = _mixture_quantiles(
        weights, usual + gaps, np.sqrt(deviation**2 + gap_variances), levels.clip(0.01, 0.99)
    )
    # However fast a recovery may be, it is no reason to expect far more than the usual path.
    spread = np.sqrt(deviation**2 + np.minimum(weights @ gap_variances, OVERSHOOT**2))
    ceiling = normal_quantiles((usual + gaps.clip(min=0)).max(axis=0), spread)
    mixture = np.minimum(mixture, np.maximum(ceiling, ceiling[:, [MEDIAN]]))
    totals = np.exp(usual + gaps)[:, :12] @ (zero_chance[:12] < 0.5)
    return Outlook(
        np.exp(log_quantiles),
        np.exp(mixture - log_quantiles) * (levels > 0),
        zero_chance,
        closures.open_zeros,
        weights @ gaps,
        _doubt(weights, totals, explanations.regimes[kept]),
    )


def _doubt(weights: np.ndarray, totals: np.ndarray, regimes: np.ndarray) -> Doubt | None:
    chance, distance = WORTH_TELLING
    order = np.argsort(totals)
    low, high = order[np.searchsorted(weights[order].cumsum(), [chance, 1 - chance])]
    if totals[high] <= totals[low] * np.exp(distance):
        return None
    months = (
        regimes.shape[1]
        - int((regimes[low] != regimes[high])[-12:].argmax())
        - max(0, regimes.shape[1] - 12)
    )
    is_high = totals > np.sqrt(totals[low] * totals[high])
    return Doubt(months, float(totals[low]), float(totals[high]), float(weights @ is_high))


def _usual_paths(
    explanations: Explanations, relative_noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By sequence and month ahead: the mean with no gap, and its variance in calm times."""
    ahead = np.arange(len(relative_noise))
    growth = np.cumsum(GROWTH_DAMPING**ahead)
    loads = np.zeros((len(ahead), switching.STATES))
    loads[:, [LEVEL, STEPPED]], loads[:, SLOPE] = 1, growth
    loads[:, SPELL] = switching.SPELL_PERSISTENCE ** (ahead + 1)
    loads[:, SEASON:] = each_year(np.eye(12), len(ahead))
    means = explanations.state @ loads.T
    loads[:, GAP] = 1  # the counts tell the sum of level and gap, whatever the split
    known = ((loads @ explanations.covariance) * loads).sum(axis=-1)
    to_come = (
        switching.LEVEL_SHARE * (ahead + 1)
        + switching.SLOPE_SHARE * np.cumsum(growth**2)
        + switching.SPELL_SHARE * np.cumsum(switching.SPELL_PERSISTENCE ** (2 * ahead))
        + relative_noise * (switching.NOISE_SHARE + 12 * switching.SEASON_SHARE * (1 + ahead // 12))
    )
    return means, known + explanations.noise[:, None] * to_come


def _gap_paths(explanations: Explanations, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """By sequence and month ahead: the mean gap, and the variance that it adds."""
    ahead = np.arange(1, horizon + 1)
    left = RECOVERY**ahead
    gaps = explanations.state[:, [GAP]] * left
    scar = switching.TURBULENT_SCAR**2 * np.minimum(gaps**2, 1).cumsum(axis=1)
    wander = gaps**2 * (switching.GAP_DRIFT**2 * ahead + switching.TURBULENT_NOISE**2)
    split = (1 - left) ** 2 * explanations.covariance[:, [GAP], GAP]
    return gaps, GAP_RANGE * (scar + wander + split)


def _mixture_quantiles(
    weights: np.ndarray, means: np.ndarray, deviations: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """Of a mixture of normal distributions, by month and level."""
    means, deviations = means[..., None], deviations[..., None]
    each = means + deviations * ndtri(levels)
    low, high = each.min(axis=0), each.max(axis=0)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        is_low = np.tensordot(weights, ndtr((middle - means) / deviations), 1) < levels
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return (low + high) / 2
