"""The settings that the NeuralProphet model and its fit share."""

from dataclasses import dataclass
from typing import Literal

from models.model import Model


@dataclass(frozen=True)
class ProphetSettings(Model):
    lags: int = 3
    ar_layers: tuple[int, ...] = (4, 2)
    trends_lags: int = 2
    training: Literal["fast", "library"] = "fast"  # "library": its own batches, epochs and loop
    learning_rate: float = 0.05
    seed: int = 0
