"""The structural model: level, growth, season and moving feasts, steered by signals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from models.forecasters.structural.fit import fit_structure
from models.forecasters.structural.nowcast import nowcast
from models.history.snapshot import History
from models.model import Forecast, Model
from models.quantiles import normal_quantiles


@dataclass(frozen=True)
class Structural(Model):
    is_costly: ClassVar[bool] = False
    batch_size: ClassVar[int] = 64
    min_months: ClassVar[int] = 12
    tested_months: ClassVar[int] = 60
    uses_feasts: ClassVar[bool] = True
    uses_signals: ClassVar[bool] = True
    prior_weight: ClassVar[float] = 1.0

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [Forecast(_quantiles(history)) for history in snapshot]


def _quantiles(history: History) -> np.ndarray:
    structure = fit_structure(history)
    news = nowcast(history, structure)
    deviation = structure.recent_volatility * np.linalg.norm(
        structure.response * news.deviations, axis=1
    )
    quantiles = structure.scale.back(normal_quantiles(structure.centre, deviation))
    return quantiles * structure.factors(news.surprises)[:, None]
