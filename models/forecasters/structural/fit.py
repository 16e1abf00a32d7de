"""The usual path as level, growth, season, calendar and noise, fitted as one Gaussian process.

docs/models.md has the equations. The constants were chosen on the development series of
docs/benchmarks.md.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import solve_triangular

from models.forecasters.structural.gaussian_process import Part, Posterior, Regressors, condition
from models.history.calendar_terms import calendar_terms, foreign_feast_terms
from models.history.months import each_year, usual_season
from models.history.scaling import RootScale
from models.history.snapshot import History

WINDOW = 144  # months; the cost grows with its cube, and older ones add nothing
SEASON_MONTHS = 60  # the latest, which say which months are quiet
FIRST_YEAR = 12  # rows that only set the season, and hold no surprise
VOLATILITY_HALF_LIFE = 6  # months

# Prior sizes, as shares of the variance of a month's surprise.
SIZES = {
    "level": 0.04,
    "slope": 0.0005,
    "amplitude": 0.005,
    "month": 0.08,
    "season": 0.15,
    "spell": 0.15,
    "noise": 0.3,
}
SIZE_DEVIATION = 1.2
GROWTH = 0.002  # a month: tourism grows by about 2.5% a year
GROWTH_LASTS = 30  # months' worth of growth beyond that, however far ahead
LEAP_DAY = 0.8 / 29
SLOPE_PERSISTENCE = 0.9
SPELL_PERSISTENCE = 0.6
SEASON_WIDTH = 1.25  # months that change together
QUIET_MONTH_NOISE = 0.4  # how much noisier a month is for being quiet
# A month that the reading estimated has this share of its error variance as further noise, up to
# so many times the variance of a surprise, and the level may move by this much more in it.
ESTIMATE_ERROR, ESTIMATE_CAP, ESTIMATE_DRIFT = 0.4, 30, 0.02
# For a while after such months, the season's amplitude drifts faster and spells are stronger.
AFTERMATH_PERSISTENCE, AFTERMATH_AMPLITUDE, AFTERMATH_SPELL = 0.92, 0.01, 0.05

# The deviations of each kind of coefficient's three priors, and their chances. A feast's are for
# one day, in deviations of a month's surprise.
GROWTH_PRIOR = ((0.001, 0.004, 0.02), (0.7, 0.25, 0.05))
FEAST_DEVIATIONS = (0.03, 0.1, 0.6)
KEPT_FEAST, SHOULDER, FOREIGN_FEAST = (0.3, 0.6, 0.1), (0.8, 0.19, 0.01), (0.9, 0.08, 0.02)
WEEKEND = ((0.05, 0.2, 0.5), (0.3, 0.5, 0.2))


@dataclass(frozen=True, eq=False)
class StructuralFit:
    """Arrays over months begin with the window, `skipped` months into the history."""

    scale: RootScale
    skipped: int
    posterior: Posterior
    residuals: np.ndarray  # of the counted months, from the prior mean
    prior_mean: np.ndarray  # of the months ahead
    calendar: np.ndarray  # its effect in the months ahead
    is_ordinary: np.ndarray  # of the counted months

    @property
    def rows(self) -> np.ndarray:
        """The window's months, then those ahead, as steps from the history's start."""
        return self.skipped + np.arange(len(self.posterior.factor))

    @property
    def response(self) -> np.ndarray:
        """How each month ahead answers a surprise of one deviation in each month ahead."""
        known = len(self.residuals)
        return self.posterior.factor[known:, known:]

    @property
    def centre(self) -> np.ndarray:
        known = len(self.residuals)
        return self.prior_mean + self.posterior.factor[known:, :known] @ self.surprises(
            self.residuals
        )

    @property
    def recent_volatility(self) -> float:
        """How large the latest surprises have been, relative to all of them."""
        sizes = np.abs(self.surprises(self.residuals))[FIRST_YEAR:][self.is_ordinary[FIRST_YEAR:]]
        if not sizes.any():
            return 1.0
        weights = 0.5 ** (np.arange(len(sizes))[::-1] / VOLATILITY_HALF_LIFE)
        recent = weights @ sizes / sizes.mean()
        return float((recent + VOLATILITY_HALF_LIFE) / (weights.sum() + VOLATILITY_HALF_LIFE))

    def factors(self, surprises: np.ndarray) -> np.ndarray:
        """How much these surprises ahead multiply each month. Large ones compound, as in logs."""
        return np.exp(
            self.response @ surprises / (1 + self.scale.POWER * self.centre).clip(min=0.1)
        )

    def surprises(self, values: np.ndarray) -> np.ndarray:
        """The errors of forecasting each row from those before it, in deviations."""
        factor = self.posterior.factor[: len(values), : len(values)]
        return solve_triangular(factor, values, lower=True, check_finite=False)


def fit_structure(history: History) -> StructuralFit:
    skipped = max(0, len(history.visitors) - WINDOW)
    scale = RootScale.of(history.visitors)
    values = scale.forward(history.visitors[skipped:])
    counted, length = len(values), len(values) + history.horizon
    is_ordinary = history.is_ordinary[skipped:]

    recent = np.where(np.arange(counted) < counted - SEASON_MONTHS, np.nan, values)
    season = each_year(np.nan_to_num(usual_season(recent)), length)
    noisiness = np.exp(-QUIET_MONTH_NOISE * season)
    variance = _surprise_variance(np.where(is_ordinary, values, np.nan))
    parts = {
        name: Part(covariance, variance * SIZES[name], SIZE_DEVIATION)
        for name, covariance in _moving_parts(season, noisiness).items()
    }
    fixed = _shapes(length)["fixed"] + _after_disruptions(history, skipped, variance, season)

    when = history.profile.holiday_countries, history.start + skipped, length
    days = calendar_terms(*when)
    leap_day = LEAP_DAY * days.pop("leap_day")
    steps = np.arange(length) - counted
    growth = np.where(steps < 0, steps, GROWTH_LASTS * np.tanh(steps / GROWTH_LASTS))
    regressors = _regressors(
        growth, days, foreign_feast_terms(*when), noisiness * np.sqrt(variance)
    )

    prior_mean = values.mean() + GROWTH * steps + leap_day
    residuals = values - prior_mean[:counted]
    posterior = condition(residuals, fixed, parts, regressors)
    calendar = leap_day + posterior.coefficients[1:] @ regressors.values[1:]
    return StructuralFit(
        scale, skipped, posterior, residuals, prior_mean[counted:], calendar[counted:], is_ordinary
    )


def _regressors(
    growth: np.ndarray,
    days: dict[str, np.ndarray],
    foreign: dict[str, np.ndarray],
    unit: np.ndarray,
) -> Regressors:
    """Growth first, then the calendar."""
    rows = [(growth, *GROWTH_PRIOR), (unit * days.pop("weekend"), *WEEKEND)]
    for name, extra in (days | foreign).items():
        chances = FOREIGN_FEAST if name in foreign else SHOULDER if ":" in name else KEPT_FEAST
        rows.append((unit * extra, FEAST_DEVIATIONS, chances))
    return Regressors(*map(np.array, zip(*rows, strict=True)))


def _surprise_variance(values: np.ndarray) -> float:
    """A robust first guess, from how the change over a year changes over a month."""
    steps = np.abs(np.diff(values[12:] - values[:-12]))
    steps = steps[np.isfinite(steps)]
    if len(steps) < 4:
        return 0.01
    return max(0.625 * np.minimum(steps, 4 * np.median(steps)).mean() ** 2, 1e-6)


def _moving_parts(season: np.ndarray, noisiness: np.ndarray) -> dict[str, np.ndarray]:
    shapes, noisy = _shapes(len(season)), np.outer(noisiness, noisiness)
    swing = season / (season.std() + 1e-6)
    return {
        "level": shapes["level"],
        "slope": shapes["slope"],
        "amplitude": shapes["level"] * np.outer(swing, swing),
        **{name: shapes[name] * noisy for name in ("month", "season", "spell", "noise")},
    }


def _after_disruptions(
    history: History, skipped: int, variance: float, season: np.ndarray
) -> np.ndarray:
    """The further covariance of months that the reading estimated, and of those after them."""
    ahead = (0, history.horizon)
    errors = np.minimum(ESTIMATE_ERROR * history.error_variance[skipped:], ESTIMATE_CAP * variance)
    is_estimated = np.pad(~history.is_ordinary[skipped:], ahead)
    fading = (1 - AFTERMATH_PERSISTENCE) * AFTERMATH_PERSISTENCE ** np.arange(len(season))
    aftermath = np.convolve(is_estimated, fading)[: len(season)]
    swing = season / (season.std() + 1e-6)
    return (
        np.diag(np.pad(errors, ahead))
        + ESTIMATE_DRIFT**2 * _walk(is_estimated)
        + AFTERMATH_AMPLITUDE**2 * _walk(aftermath) * np.outer(swing, swing)
        + AFTERMATH_SPELL**2
        * np.sqrt(np.outer(aftermath, aftermath))
        * _shapes(len(season))["spell"]
    )


def _walk(variances: np.ndarray) -> np.ndarray:
    return np.minimum.outer(variances.cumsum(), variances.cumsum())


@lru_cache(maxsize=16)
def _shapes(length: int) -> dict[str, np.ndarray]:
    """The covariances that depend on nothing but the number of months."""
    steps = np.arange(length)
    apart = np.abs(steps[:, None] - steps)
    walk = _walk(np.ones(length))
    same_month = apart % 12 == 0
    near_month = np.exp(-2 * (np.sin(np.pi * np.arange(12) / 12) * 6 / np.pi / SEASON_WIDTH) ** 2)
    slopes = (SLOPE_PERSISTENCE**steps)[apart] / (1 - SLOPE_PERSISTENCE**2)
    return {
        "fixed": 10.0 + same_month,  # the first level and season are all but free
        "level": walk,
        "slope": slopes.cumsum(axis=0).cumsum(axis=1),
        "month": (same_month - 1 / 12) * walk / 12,
        "season": (near_month - near_month.mean())[apart % 12] * walk / 12,
        "spell": (SPELL_PERSISTENCE**steps)[apart],
        "noise": np.eye(length),
    }
