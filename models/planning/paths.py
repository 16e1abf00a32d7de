"""Whole futures drawn from a forecast, from which totals and chances follow."""

from collections.abc import Mapping
from functools import lru_cache
from zlib import crc32

import numpy as np
from scipy.special import ndtri

from models.history.snapshot import History
from models.quantiles import NORMAL_SCORES

PATHS = 1000
# These two were chosen on the coverage of yearly totals in the real suites: benchmarks/totals.py.
LASTING_SHARE = 0.55  # of a month's error variance; the rest is that month's own
PERSISTENCE = 0.97  # of the lasting part, from one month to the next
FARTHEST_SCORE = 6.0
DIGITS = 4  # that the busiest month keeps at least; whole numbers take far less room


def sample_paths(
    history: History,
    quantiles: np.ndarray,
    common_share: float,
    event_loadings: Mapping[str, np.ndarray] | None = None,
    count: int = PATHS,
) -> np.ndarray:
    """Return paths by months of the horizon. Each month alone follows its quantiles.

    Path i is the same world for every destination, so their paths can be added up. In it they
    share `common_share` of their error variance, and each event has one size. A loading is the
    correlation of a month's outcome with that size.
    """
    scores = _model_scores(history, len(quantiles), common_share, count)
    if event_loadings:
        rest = 1 - sum(loading**2 for loading in event_loadings.values())
        scores *= np.sqrt(np.clip(rest, 0, 1))[:, None]
        for key, loading in event_loadings.items():
            scores += loading[:, None] * _shared_draws(f"event {key}", count)[0]
    # Evenly spaced scores in the drawn order leave no sampling error in a month's quantiles.
    even = ndtri((np.arange(count) + 0.5) / count)
    np.put_along_axis(scores, scores.argsort(axis=1), even, axis=1)
    paths = np.column_stack(list(map(_visitors_at, scores, quantiles))).clip(min=0)
    whole_digits = int(np.log10(quantiles.max() or 1)) + 1
    return paths.round(max(DIGITS - whole_digits, 0)).astype(np.float32)


def _model_scores(history: History, months: int, common_share: float, count: int) -> np.ndarray:
    own = np.random.default_rng(crc32(history.profile.key.encode()))
    shocks = np.sqrt(1 - common_share) * own.standard_normal((months, 2, count))
    for month, shock in enumerate(shocks, start=history.origin.ordinal + 1):
        shock += np.sqrt(common_share) * _shared_draws(f"month {month}", count)
    lasting, passing = shocks[:, 0], shocks[:, 1]
    for step in range(1, months):
        lasting[step] = (
            PERSISTENCE * lasting[step - 1] + np.sqrt(1 - PERSISTENCE**2) * lasting[step]
        )
    return np.sqrt(LASTING_SHARE) * lasting + np.sqrt(1 - LASTING_SHARE) * passing


@lru_cache(maxsize=256)
def _shared_draws(name: str, count: int) -> np.ndarray:
    return np.random.default_rng([crc32(name.encode()), 1]).standard_normal((2, count))


def _visitors_at(scores: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Read a month's distribution at normal scores; its tails keep their last slope."""
    slopes = np.diff(quantiles) / np.diff(NORMAL_SCORES)
    reach = FARTHEST_SCORE - NORMAL_SCORES[-1]
    values = [quantiles[0] - reach * slopes[0], *quantiles, quantiles[-1] + reach * slopes[-1]]
    return np.interp(scores, [-FARTHEST_SCORE, *NORMAL_SCORES, FARTHEST_SCORE], values)
