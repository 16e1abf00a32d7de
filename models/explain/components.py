"""The published forecast as level, season, calendar and signals, in visitors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models.forecasters.structural.fit import fit_structure
from models.forecasters.structural.model import Structural
from models.forecasters.structural.nowcast import nowcast
from models.history.snapshot import History
from models.model import Explanation
from models.registry import MODELS


def explain(
    history: History, median: np.ndarray, weights: Mapping[str, np.ndarray]
) -> list[Explanation]:
    """Four components for each month, which add up to the median.

    Calendar and signals take the shares that they have in the structural model, times the weight of
    the members that use them. The level is the mean of what is left, over the twelve months around,
    and the season is the rest.
    """
    users = [(m.uses_feasts, m.uses_signals) for m in map(MODELS.__getitem__, weights)]
    calendar, signals = median * _shares(history) * (np.transpose(users) @ list(weights.values()))
    plain = median - calendar - signals
    level = pd.Series(plain).rolling(12, center=True).mean().bfill().ffill().to_numpy()
    components = {"level": level, "season": plain - level, "calendar": calendar, "signals": signals}
    return [
        Explanation("component", term, value, month)
        for term, values in components.items()
        for month, value in zip(history.future, values.tolist(), strict=True)
    ]


def _shares(history: History) -> np.ndarray:
    if Structural().objection(history):
        return np.zeros((2, history.horizon))
    structure = fit_structure(history)
    plain, dated = structure.scale.back(
        structure.centre - [structure.calendar, 0 * structure.calendar]
    )
    visitors = np.array(
        [plain, dated, dated * structure.factors(nowcast(history, structure).surprises)]
    )
    return np.diff(visitors, axis=0) / visitors.max(axis=0).clip(min=1e-9)
