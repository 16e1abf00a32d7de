"""The interface that every forecaster answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from models.history.snapshot import History, View

Budget = Literal["full", "small"]


class Explanation(NamedTuple):
    kind: str  # "component", "past_input", "known_input", "attention", "lag_weight"
    term: str
    value: float
    month: pd.Period | None = None


@dataclass(frozen=True, eq=False)
class Forecast:
    quantiles: np.ndarray  # visitors, by month of the horizon and level
    explanations: tuple[Explanation, ...] = ()
    # For the first months ahead, in logs: the least by which signals cut its errors in the past.
    signal_gains: tuple[float, ...] = ()


class UnavailableError(Exception):
    """A model cannot run on this machine today, whatever the data."""


@dataclass(frozen=True)
class Model(ABC):
    """A forecaster. Its fields are its settings; those left as None are chosen by `tune`.

    Both methods must be pure and seeded: their results are kept by a fingerprint of their inputs.
    """

    budget: Budget = "full"  # "small" is for the demo and for tests

    is_costly: ClassVar[bool] = True  # backtested at fewer origins
    batch_size: ClassVar[int] = 1  # the most destinations that one call is given
    min_months: ClassVar[int] = 36
    tested_months: ClassVar[int] = 24  # beyond this horizon, its weight fades
    view: ClassVar[View] = View.USUAL
    uses_feasts: ClassVar[bool] = False
    uses_signals: ClassVar[bool] = False
    prior_weight: ClassVar[float] = 0.01  # in the ensemble, until backtests say otherwise

    def objection(self, history: History) -> str | None:
        """Why this history cannot be fitted, if it cannot."""
        counted = history.counted_months
        if counted < self.min_months:
            return f"needs {self.min_months} months of counts, and has {counted}"
        return None

    def tune(self, history: History) -> Self:
        """Choose the open settings. This runs once a year; `forecast` must also work without it."""
        return self

    @abstractmethod
    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        """One forecast for each history, from it alone."""
