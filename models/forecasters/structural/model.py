"""The structural model: level, season, moving holidays and shocks, steered by signals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from models.forecasters.structural.fit import fit_structure
from models.forecasters.structural.nowcast import nowcast
from models.history.disruptions import open_counts
from models.history.snapshot import History
from models.model import Forecast, Model
from models.quantiles import normal_quantiles


@dataclass(frozen=True)
class Structural(Model):
    is_costly: ClassVar[bool] = False
    batch_size: ClassVar[int] = 64
    min_months: ClassVar[int] = 12
    prior_weight: ClassVar[float] = 1.0

    def objection(self, history: History) -> str | None:
        counts = open_counts(history)
        if objection := super().objection(replace(history, visitors=counts)):
            return objection
        if len(set(np.flatnonzero(np.isfinite(counts)) % 12)) < 12:
            return "needs a count for every month of the year"
        return None

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [Forecast(_quantiles(history)) for history in snapshot]


def _quantiles(history: History) -> np.ndarray:
    structure = fit_structure(history)
    told = nowcast(history, structure)
    centre = structure.centre + structure.response @ told.surprises
    deviation = structure.unrest * np.linalg.norm(structure.response * told.doubt, axis=1)
    return structure.scale.back(normal_quantiles(centre, deviation))
