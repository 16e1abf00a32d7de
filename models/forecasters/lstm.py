"""A long short-term memory network that reads the lags in order."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.forecasters.lagged import LaggedModel, Predictor


@dataclass(frozen=True)
class Lstm(LaggedModel):
    lags: int = 6
    hidden_size: int | None = None
    epochs: int | None = None
    learning_rate: float = 0.02
    samples_per_step: int | None = None  # the training batch. None: all of them
    seed: int = 0

    def choices(self) -> dict[str, tuple[Any, ...]]:
        if self.budget == "small":
            return {"hidden_size": (8,), "epochs": (30,)}
        return {"hidden_size": (16, 8), "epochs": (60, 30, 120)}

    def fit(self, windows: np.ndarray, changes: np.ndarray) -> Predictor:
        from models.forecasters.networks import Recurrent, train
        from models.seeding import seeded

        assert self.hidden_size and self.epochs
        with seeded(self.seed):
            network = Recurrent(windows.shape[-1], self.hidden_size)
            return train(
                network, windows, changes, self.epochs, self.learning_rate, self.samples_per_step
            )
