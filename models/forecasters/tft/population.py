"""Trains many candidates as one tensor program, each exactly as it would train alone."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from models.forecasters.tft.candidate import Candidate
from models.forecasters.tft.layers import Drop, floats, units
from models.forecasters.tft.network import Network, Output
from models.forecasters.tft.windows import Windows
from models.quantiles import LEVELS

DROPOUT = 0.1
GRADIENT_NORM = 0.1


def train(candidates: Sequence[Candidate], windows: Windows, steps: int) -> Network:
    """Minimise each candidate's pinball loss, with a learning rate that falls to zero."""
    network = Network(candidates, windows.past.shape[1], windows.known.shape[1])
    optimiser = Adam(network, [candidate.learning_rate for candidate in candidates])
    past, known = _inputs(network, windows)
    target, is_counted = floats(np.nan_to_num(windows.target)), floats(np.isfinite(windows.target))
    in_batch = floats(units([candidate.windows_per_batch for candidate in candidates]))[:, :, None]
    dropout, levels = Dropout(), floats(LEVELS)
    for step, batch in enumerate(_batches(candidates, len(target), steps)):
        output = network(past[batch].movedim(1, 3), known[batch].movedim(1, 3), dropout.over)
        error = target[batch][..., None] - output.quantiles
        pinball = (error * (levels - (error < 0).float())).mean(dim=3)
        weight = is_counted[batch] * in_batch
        loss = (pinball * weight / weight.sum(dim=(1, 2), keepdim=True)).sum()
        optimiser.step(loss, pace=1 - step / steps)
    return network


@torch.no_grad()
def predict(network: Network, windows: Windows) -> Output:
    shape = (len(network.is_read), -1, -1, -1)
    return network(*(x.movedim(0, 2).expand(shape) for x in _inputs(network, windows)))


def _inputs(network: Network, windows: Windows) -> tuple[Tensor, Tensor]:
    return floats(windows.past[:, :, -network.is_read.shape[1] :]), floats(windows.known)


def _batches(candidates: Sequence[Candidate], windows: int, steps: int) -> Tensor:
    """Window numbers by step, candidate and place in the batch: shuffled epochs, end to end."""
    sizes = [candidate.windows_per_batch for candidate in candidates]
    batches = np.zeros((steps, len(sizes), max(sizes)), dtype=np.int64)
    for row, (candidate, size) in enumerate(zip(candidates, sizes, strict=True)):
        epochs = np.tile(np.arange(windows), (steps * size // windows + 1, 1))
        order = np.random.default_rng(candidate.seed).permuted(epochs, axis=1)
        batches[:, row, :size] = order.ravel()[: steps * size].reshape(steps, size)
    return torch.from_numpy(batches)


class Dropout:
    """Dropout that depends on the unit, month and window, but not on the padding around them.

    Masks are views at random offsets into one pool, which also saves drawing them.
    """

    POOL = 2**20
    STRIDES = (4099, 67, 1)  # by unit, month and window; primes, so that views seldom overlap

    def __init__(self) -> None:
        self.offsets = np.random.default_rng(0)

    @staticmethod
    @cache
    def pool() -> Tensor:
        return floats((np.random.default_rng(0).random(Dropout.POOL) >= DROPOUT) / (1 - DROPOUT))

    def over(self, months: int) -> Drop:
        def drop(x: Tensor) -> Tensor:
            shape = (x.shape[1], months, x.shape[2] // months)
            offset = int(self.offsets.integers(self.POOL // 2))
            # Months are counted from the end, since their padding comes first.
            return x * self.pool().as_strided(shape, self.STRIDES, offset).flip(1).flatten(1)

        return drop


class Adam:
    """Adam on one flat vector, with a learning rate and gradient clipping for each candidate."""

    def __init__(self, network: Network, rates: Sequence[float]) -> None:
        self.parameters = list(network.parameters())
        self.values = parameters_to_vector(self.parameters).detach()
        vector_to_parameters(self.values, self.parameters)  # they become views of the vector
        self.rates = torch.tensor(rates)
        rows = np.arange(len(rates))
        self.owner = torch.from_numpy(
            np.concatenate([rows.repeat(p.numel() // len(rows)) for p in self.parameters])
        )
        self.mean, self.square = torch.zeros_like(self.values), torch.zeros_like(self.values)
        self.steps = 0

    def step(self, loss: Tensor, pace: float) -> None:
        gradient = torch.cat([g.flatten() for g in torch.autograd.grad(loss, self.parameters)])
        norms = torch.bincount(self.owner, gradient * gradient).sqrt()
        gradient *= (GRADIENT_NORM / norms).clamp(max=1).index_select(0, self.owner)
        self.steps += 1
        self.mean.lerp_(gradient, 0.1)
        self.square.lerp_(gradient * gradient, 0.001)
        rates = self.rates * (pace * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps))
        self.values -= rates.index_select(0, self.owner) * self.mean / (self.square.sqrt() + 1e-8)
