"""The torch side of the BPNN and the LSTM. Import it inside functions: torch is slow to load."""

import numpy as np
import torch
from torch import nn

from models.forecasters.lagged import Predictor

PRIOR_STRENGTH = 2.0  # of the weight penalty, in samples


def perceptron(inputs: int, hidden_size: int) -> nn.Module:
    return nn.Sequential(
        nn.Flatten(), nn.Linear(inputs, hidden_size), nn.Tanh(), nn.Linear(hidden_size, 1)
    )


class Recurrent(nn.Module):
    def __init__(self, inputs: int, hidden_size: int) -> None:
        super().__init__()
        self.memory = nn.LSTM(inputs, hidden_size, batch_first=True)
        self.output = nn.Linear(hidden_size, 1)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        states, _ = self.memory(windows)
        return self.output(states[:, -1])


def train(
    network: nn.Module,
    windows: np.ndarray,
    changes: np.ndarray,
    epochs: int,
    learning_rate: float,
    samples_per_step: int | None = None,
) -> Predictor:
    inputs, targets = _tensor(windows), _tensor(changes)
    optimiser = torch.optim.Adam(
        network.parameters(), learning_rate, weight_decay=PRIOR_STRENGTH / len(targets), fused=True
    )
    for _ in range(epochs):
        for batch in torch.randperm(len(targets)).split(samples_per_step or len(targets)):
            optimiser.zero_grad()
            predicted = network(inputs[batch])[:, 0]
            nn.functional.smooth_l1_loss(predicted, targets[batch], beta=0.5).backward()
            optimiser.step()
    network.requires_grad_(False)
    return lambda asked: network(_tensor(asked))[:, 0].double().numpy()


def _tensor(values: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(values.astype(np.float32))
