"""A back-propagation neural network: one hidden layer over the flattened lags."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.forecasters.lagged import LaggedModel, Predictor


@dataclass(frozen=True)
class Bpnn(LaggedModel):
    hidden_size: int | None = None
    epochs: int | None = None
    learning_rate: float = 0.02
    seed: int = 0

    def choices(self) -> dict[str, tuple[Any, ...]]:
        if self.budget == "small":
            return {"hidden_size": (8,), "epochs": (50,)}
        return {"hidden_size": (8, 4, 16), "epochs": (100, 40, 250)}

    def fit(self, windows: np.ndarray, changes: np.ndarray) -> Predictor:
        from models.forecasters.networks import perceptron, train
        from models.seeding import seeded

        assert self.hidden_size and self.epochs
        with seeded(self.seed):
            network = perceptron(windows[0].size, self.hidden_size)
            return train(network, windows, changes, self.epochs, self.learning_rate)
