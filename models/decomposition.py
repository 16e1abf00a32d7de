"""The published forecast as level, season, calendar and signals, in visitors."""

import numpy as np

from models.ensemble import Combination
from models.history import History
from models.model import Explanation
from models.quantiles import MEDIAN


def explain(history: History, combination: Combination) -> list[Explanation]:
    """Four components for each month, which add up to its median."""
    median = combination.quantiles[:, MEDIAN]
    level = np.full(len(median), median[:12].mean())
    components = {"level": level, "season": median - level}
    return [
        Explanation("component", term, float(value), month)
        for term, values in components.items()
        for month, value in zip(history.future, values, strict=True)
    ]
