"""Support vector regression with a Gaussian kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.forecasters.lagged import LaggedModel, Predictor


@dataclass(frozen=True)
class Svr(LaggedModel):
    c: float | None = None
    gamma: float | None = None
    epsilon: float = 0.2  # in usual monthly changes

    def choices(self) -> dict[str, tuple[Any, ...]]:
        return {"c": (1.0, 3.0, 10.0), "gamma": (0.03, 0.01, 0.1)}

    def fit(self, windows: np.ndarray, changes: np.ndarray) -> Predictor:
        from sklearn.svm import SVR

        machine = SVR(C=self.c, gamma=self.gamma, epsilon=self.epsilon)
        machine.fit(windows.reshape(len(windows), -1), changes)
        return lambda asked: machine.predict(asked.reshape(len(asked), -1))
