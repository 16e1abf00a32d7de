"""The forecast of the filter that reads the past. It needs only one count, so new sites have it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from models.history.snapshot import History
from models.model import Forecast, Model


@dataclass(frozen=True)
class StateSpace(Model):
    is_costly: ClassVar[bool] = False
    batch_size: ClassVar[int] = 512
    min_months: ClassVar[int] = 1
    tested_months: ClassVar[int] = 60
    uses_feasts: ClassVar[bool] = True
    prior_weight: ClassVar[float] = 0.25

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        return [Forecast(np.asarray(history.baseline)) for history in snapshot]
