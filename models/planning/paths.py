"""Whole futures drawn from a forecast, from which totals and chances follow."""

from zlib import crc32

import numpy as np

from models.history.snapshot import History
from models.quantiles import NORMAL_SCORES

PATHS = 1000
# These two match how errors went together in backtests of real series before 2015.
LASTING_SHARE = 0.55  # of a month's error variance; the rest is that month's own
PERSISTENCE = 0.9  # of the lasting part, from one month to the next
COMMON_SHARE = 0.4  # that all destinations have in common
FARTHEST_SCORE = 6.0


def sample_paths(history: History, quantiles: np.ndarray, count: int = PATHS) -> np.ndarray:
    """Paths by months of the horizon. Each month alone follows its quantiles.

    Path i is the same world for every destination, so their paths can be added up.
    """
    months = history.origin.ordinal + 1 + np.arange(len(quantiles))
    own = np.random.default_rng(crc32(history.profile.key.encode()))
    shocks = np.sqrt(1 - COMMON_SHARE) * own.standard_normal((len(months), 2, count))
    for shock, month in zip(shocks, months, strict=True):
        common = np.random.default_rng(int(month) % 2**32).standard_normal((2, count))
        shock += np.sqrt(COMMON_SHARE) * common
    lasting, passing = shocks[:, 0], shocks[:, 1]
    for step in range(1, len(months)):
        lasting[step] = (
            PERSISTENCE * lasting[step - 1] + np.sqrt(1 - PERSISTENCE**2) * lasting[step]
        )
    scores = np.sqrt(LASTING_SHARE) * lasting + np.sqrt(1 - LASTING_SHARE) * passing
    return np.column_stack(list(map(_visitors_at, scores, quantiles))).clip(min=0)


def _visitors_at(scores: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Read a month's distribution at normal scores; its tails keep their last slope."""
    slopes = np.diff(quantiles) / np.diff(NORMAL_SCORES)
    reach = FARTHEST_SCORE - NORMAL_SCORES[-1]
    values = [quantiles[0] - reach * slopes[0], *quantiles, quantiles[-1] + reach * slopes[-1]]
    return np.interp(scores, [-FARTHEST_SCORE, *NORMAL_SCORES, FARTHEST_SCORE], values)
