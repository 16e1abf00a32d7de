"""A history as level, season, calendar, shocks and noise, fitted as one Gaussian process."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import solve_triangular

from models.forecasters.structural.gaussian_process import Part, Posterior, condition
from models.history.calendar_terms import calendar_terms
from models.history.disruptions import disrupted_months, open_counts
from models.history.scaling import RootScale, filled
from models.history.snapshot import History

WINDOW = 144  # months; the cost grows with its cube, and older ones add nothing
MIN_CALM_MONTHS = 24
FIRST_YEAR = 12  # rows that only set the season, and hold no surprise
UNREST_HALF_LIFE = 6  # months

# Prior sizes, as shares of the variance of a month's surprise.
SIZES = {
    "level": 0.02,
    "slope": 0.0004,
    "amplitude": 0.005,
    "month": 0.12,
    "season": 0.15,
    "spell": 0.08,
    "noise": 0.3,
    "holiday": 0.01,
    "weekend": 0.05,
}
CALENDAR_DOUBT = 1.5
GROWTH, GROWTH_DOUBT = 0.0025, 0.001  # a month: tourism grows by about 3% a year
LEAP_DAY = 0.8 / 29
SLOPE_PERSISTENCE = 0.9
SPELL_PERSISTENCE = 0.6
SEASON_WIDTH = 1.25  # months that change together
QUIET_MONTH_NOISE = 0.4  # how much noisier a month is for being quiet

SHOCK_PERSISTENCE = 0.9
SHOCK_FADING, SHOCK_LASTING, SHOCK_NOISE = 0.3, 0.001, 0.01  # shares of its variance


@dataclass(frozen=True, eq=False)
class Structure:
    """Arrays over months begin with the window, `skipped` months into the history."""

    scale: RootScale
    skipped: int
    posterior: Posterior
    residuals: np.ndarray  # of the known months, from the prior mean
    prior_mean: np.ndarray  # of the months ahead
    calendar: np.ndarray  # its effect in the months ahead
    is_calm: np.ndarray  # of the known months

    @property
    def rows(self) -> np.ndarray:
        """The known months, then those ahead, as steps from the history's start."""
        return self.skipped + self.posterior.months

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
    def unrest(self) -> float:
        """How large the latest surprises have been, relative to all of them."""
        sizes = np.abs(self.surprises(self.residuals))[FIRST_YEAR:][self.is_calm[FIRST_YEAR:]]
        if not sizes.any():
            return 1.0
        weights = 0.5 ** (np.arange(len(sizes))[::-1] / UNREST_HALF_LIFE)
        recent = weights @ sizes / sizes.mean()
        return float((recent + UNREST_HALF_LIFE) / (weights.sum() + UNREST_HALF_LIFE))

    def surprises(self, values: np.ndarray) -> np.ndarray:
        """The errors of forecasting each row from those before it, in deviations."""
        factor = self.posterior.factor[: len(values), : len(values)]
        return solve_triangular(factor, values, lower=True, check_finite=False)


def fit_structure(history: History) -> Structure:
    counts = open_counts(history)
    skipped = max(0, int(np.flatnonzero(np.isfinite(counts))[-1]) + 1 - WINDOW)
    scale = RootScale.of(counts)
    values = scale.forward(counts[skipped:])
    length = len(values) + history.horizon
    disrupted = disrupted_months(history)[skipped:]
    calm = np.where(disrupted, np.nan, values)
    if np.isfinite(calm).sum() < MIN_CALM_MONTHS:
        calm = values
    usual = filled(calm)

    season = _usual_season(usual, length)
    noisiness = np.exp(-QUIET_MONTH_NOISE * season)
    variance = _surprise_variance(calm)
    days = calendar_terms(history.profile.holiday_countries, history.start + skipped, length)
    leap_day = LEAP_DAY * days.pop("leap_day")
    calendar = {
        name: Part(
            np.outer(noisiness * extra, noisiness * extra),
            variance * SIZES.get(name, SIZES["holiday"]),
            CALENDAR_DOUBT,
        )
        for name, extra in days.items()
    }
    parts = {
        name: Part(covariance, variance * SIZES[name])
        for name, covariance in _moving_parts(season, noisiness).items()
    }
    steps = np.arange(length) - len(values)
    fixed = _shapes(length)["fixed"] + np.outer(steps, steps) * GROWTH_DOUBT**2
    if disrupted.any():
        fixed += _shocks(np.nan_to_num(values - usual), disrupted, length)

    prior_mean = np.nanmean(values) + GROWTH * steps + leap_day
    residuals = values - prior_mean[: len(values)]
    posterior = condition(residuals, fixed, parts | calendar)
    effect = leap_day + sum(
        posterior.sizes[name] * posterior.mean(part.covariance) for name, part in calendar.items()
    )
    ahead = steps >= 0
    return Structure(
        scale,
        skipped,
        posterior,
        residuals[posterior.known],
        prior_mean[ahead],
        effect[ahead],
        ~disrupted[posterior.known],
    )


def _usual_season(values: np.ndarray, length: int) -> np.ndarray:
    months = np.arange(length) % 12
    recent = months[: len(values)][-60:]
    means = np.bincount(recent, values[-60:], 12) / np.bincount(recent, minlength=12).clip(min=1)
    return (means - means.mean())[months]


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


@lru_cache(maxsize=16)
def _shapes(length: int) -> dict[str, np.ndarray]:
    """The covariances that depend on nothing but the number of months."""
    steps = np.arange(length)
    apart = np.abs(steps[:, None] - steps)
    walk = np.minimum(steps[:, None], steps) + 1.0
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


def _shocks(departures: np.ndarray, disrupted: np.ndarray, length: int) -> np.ndarray:
    """Room for the counts to leave their path in a disruption, and to drift back to it."""
    moves = np.convolve(np.diff(departures, prepend=0) ** 2, [0.25, 0.5, 0.25], "same")
    moves *= disrupted | np.append(False, disrupted[:-1])
    ahead = np.arange(length - len(moves))
    moves = np.append(moves, disrupted[-1] * moves[-3:].mean() * SHOCK_PERSISTENCE**ahead)
    struck = np.flatnonzero(moves)
    since = np.arange(length)[:, None] - struck
    lasting = (since >= 0) * np.sqrt(moves[struck])
    fading = lasting * SHOCK_PERSISTENCE ** since.clip(min=0)
    noise = np.diag(np.pad(departures**2, (0, len(ahead))))
    return (
        SHOCK_FADING * fading @ fading.T + SHOCK_LASTING * lasting @ lasting.T + SHOCK_NOISE * noise
    )
