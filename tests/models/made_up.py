"""Made-up histories for the models' tests."""

import numpy as np
import pandas as pd

from models.history.snapshot import History, Profile

START = pd.Period("2012-01", "M")


def seasonal_counts(months=120, seed=0, level=10_000.0, noise=0.04, growth=0.002):
    steps = np.arange(months)
    wobble = np.random.default_rng(seed).normal(0, noise, months)
    return level * np.exp(growth * steps + 0.4 * np.sin(2 * np.pi * (steps - 3) / 12) + wobble)


def history_of(visitors, horizon=24, signals=None, titles=None, start=START, **profile):
    """Signals begin at `start` too, and are padded with NaN through the horizon."""
    length = len(visitors) + horizon
    padded = {
        name: np.append(np.asarray(values, float), np.full(length, np.nan))[:length]
        for name, values in (signals or {}).items()
    }
    return History(
        Profile(**{"key": "made_up", **profile}),
        start,
        np.asarray(visitors, float),
        horizon,
        padded,
        titles or {},
    )
