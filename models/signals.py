"""Which signals a model gets, and in what form."""

import numpy as np

from models.history import History
from models.scaling import LogScale, filled

KEYWORDS_KEPT = 3
MIN_OVERLAP = 24


def usable_signals(history: History) -> dict[str, np.ndarray]:
    """The signals that vary and overlap the counts, on a log scale, NaN where unknown."""
    counted = len(history.visitors)
    usable = {}
    for name, values in history.signals.items():
        past = values[:counted][np.isfinite(values[:counted])]
        if len(past) >= MIN_OVERLAP and np.ptp(past) > 0:
            values = values.clip(min=0)
            usable[name] = LogScale.of(values).forward(values)
    return usable


def keyword_correlations(history: History) -> dict[str, float]:
    """Each search keyword's Pearson correlation with the counts, the highest first."""
    visitors = LogScale.of(history.visitors).forward(history.visitors)
    correlations = {}
    for name, values in usable_signals(history).items():
        if name.startswith("trends:"):
            pair = np.ma.masked_invalid([visitors, values[: len(visitors)]])
            correlations[name] = float(np.ma.corrcoef(pair).filled(0)[0, 1])
    return dict(sorted(correlations.items(), key=lambda item: -item[1]))


def chosen_signals(history: History) -> dict[str, np.ndarray]:
    """The three best keywords, then every other usable signal. NaN where unknown."""
    usable = usable_signals(history)
    best = list(keyword_correlations(history))[:KEYWORDS_KEPT]
    others = [name for name in usable if not name.startswith("trends:")]
    return {name: usable[name] for name in best + others}


def regressors(history: History) -> dict[str, np.ndarray]:
    """The chosen signals with no gaps: unknown months, the future too, are estimated."""
    return {name: filled(values) for name, values in chosen_signals(history).items()}
