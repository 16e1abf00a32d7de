"""The TFT's layers, each holding the weights of a whole population.

Activations are (network, unit, position), a position being one month of one window. With so few
units, having positions last is what lets the processor's vector instructions work.

A `Units` array says which of the padded units each network owns. The weights of the others start
at zero and get no gradient, so they stay there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

Units = np.ndarray  # of booleans, by network and unit
Drop = Callable[[Tensor], Tensor]


def units(sizes: Sequence[int] | np.ndarray) -> Units:
    return np.arange(max(sizes)) < np.array(sizes)[:, None]


def floats(values: np.ndarray) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, dtype=np.float32))


@dataclass(frozen=True)
class Draws:
    """Initial weights. Each network draws only its own, so padding does not change them."""

    generators: list[np.random.Generator]

    @classmethod
    def seeded(cls, seeds: Sequence[int]) -> Self:
        return cls([np.random.default_rng(seed) for seed in seeds])

    def uniform(self, owned: np.ndarray, bound: np.ndarray | float) -> nn.Parameter:
        counts = owned.reshape(len(self.generators), -1).sum(axis=1)
        values = np.zeros(owned.shape)
        values[owned] = np.concatenate(
            list(map(np.random.Generator.random, self.generators, counts))
        )
        return nn.Parameter(floats((2 * values - owned) * bound))


class Linear(nn.Module):
    def __init__(self, draws: Draws, inputs: Units, outputs: Units, gain: float = 1.0) -> None:
        super().__init__()
        bound = gain * np.sqrt(3 / inputs.sum(axis=1))[:, None, None]
        self.weight = draws.uniform(outputs[:, :, None] & inputs[:, None, :], bound)
        self.bias = draws.uniform(outputs[:, :, None], bound / 2)

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, self.weight, x)


class Norm(nn.Module):
    """Layer normalisation over the units that a network owns."""

    def __init__(self, owned: Units, gain: float = 1.0) -> None:
        super().__init__()
        share = owned[:, None, :] / owned.sum(axis=1)[:, None, None]
        self.mean = floats(share)
        self.centre = floats(owned[:, :, None] * (np.eye(owned.shape[1]) - share))
        self.gain = nn.Parameter(floats(gain * owned[:, :, None]))
        self.bias = nn.Parameter(torch.zeros_like(self.gain))

    def forward(self, x: Tensor) -> Tensor:
        x = torch.bmm(self.centre, x)
        variance = torch.bmm(self.mean, x * x)
        return x * torch.rsqrt(variance + 1e-5) * self.gain + self.bias


class Gate(nn.Module):
    """A gated linear unit, added to a skip connection and normalised."""

    def __init__(self, draws: Draws, inputs: Units, outputs: Units, gain: float = 1.0) -> None:
        super().__init__()
        self.linear = Linear(draws, inputs, np.tile(outputs, 2))
        self.norm = Norm(outputs, gain)

    def forward(self, x: Tensor, skip: Tensor, drop: Drop) -> Tensor:
        return self.norm(functional.glu(self.linear(drop(x)), dim=1) + skip)


class GatedResidual(nn.Module):
    """The gated residual network: nonlinear where that helps, and otherwise close to a skip."""

    def __init__(
        self,
        draws: Draws,
        inputs: Units,
        inner: Units,
        outputs: Units | None = None,
        context: Units | None = None,
        gain: float = 1.0,
    ) -> None:
        super().__init__()
        self.first = Linear(draws, inputs, inner)
        self.second = Linear(draws, inner, inner)
        self.gate = Gate(draws, inner, inputs if outputs is None else outputs, gain)
        self.skip = nn.Identity() if outputs is None else Linear(draws, inputs, outputs)
        if context is not None:
            self.context = Linear(draws, context, inner)

    def forward(self, x: Tensor, drop: Drop, context: Tensor | None = None) -> Tensor:
        inner = self.first(x)
        if context is not None:
            inner = inner + self.context(context)
        return self.gate(self.second(functional.elu(inner)), self.skip(x), drop)


class VariableSelection(nn.Module):
    """Encodes each variable by itself, and mixes them by weights that depend on them all."""

    def __init__(self, draws: Draws, variables: int, continuous: Units, hidden: Units) -> None:
        super().__init__()
        # Every variable of every network is one row of a batched product.
        each, encoded = continuous.repeat(variables, axis=0), hidden.repeat(variables, axis=0)
        self.embed = Linear(draws, units([1] * len(each)), each)
        self.encode = GatedResidual(draws, each, each, encoded)
        # A low gain starts the weights near equal: a high one then has been learned, not drawn.
        together, choices = np.tile(continuous, variables), units([variables] * len(hidden))
        self.weigh = GatedResidual(draws, together, hidden, choices, context=hidden, gain=0.1)

    def forward(self, x: Tensor, context: Tensor, drop: Drop) -> tuple[Tensor, Tensor]:
        networks, variables, positions = x.shape
        embedded = self.embed(x.reshape(-1, 1, positions))
        weights = self.weigh(embedded.view(networks, -1, positions), drop, context).softmax(dim=1)
        encoded = self.encode(embedded, drop).view(networks, variables, -1, positions)
        return (encoded * weights[:, :, None]).sum(dim=1), weights


class BatchedLstm(nn.Module):
    def __init__(self, draws: Draws, hidden: Units) -> None:
        super().__init__()
        self.from_input = Linear(draws, hidden, np.tile(hidden, 4), gain=0.6)
        self.from_state = Linear(draws, hidden, np.tile(hidden, 4), gain=0.6).weight

    def forward(
        self, x: Tensor, state: Tensor, cell: Tensor, is_read: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`is_read` is by network and month. A month not read leaves the state as it was."""
        months = self.from_input(x).chunk(is_read.shape[1], dim=2)
        states = []
        for month, reads, all_read in zip(
            months, is_read.T[:, :, None, None], is_read.all(dim=0).tolist(), strict=True
        ):
            gates = torch.baddbmm(month, self.from_state, state).sigmoid()
            admit, keep, emit, proposal = gates.chunk(4, dim=1)
            # 2 sigmoid(x) - 1 is tanh(x / 2), so one call serves all four gates.
            new_cell = torch.addcmul(keep * cell - admit, admit, proposal, value=2)
            new_state = emit * new_cell.tanh()
            cell = new_cell if all_read else torch.where(reads, new_cell, cell)
            state = new_state if all_read else torch.where(reads, new_state, state)
            states.append(state)
        return torch.cat(states, dim=2), state, cell


class Attention(nn.Module):
    """Interpretable multi-head attention: heads share their values, so their weights average."""

    def __init__(self, draws: Draws, hidden: Units, heads: np.ndarray) -> None:
        super().__init__()
        width = np.maximum(hidden.sum(axis=1) // heads, 1)
        keys = units(width * heads)
        self.query, self.key = Linear(draws, hidden, keys), Linear(draws, hidden, keys)
        self.value = Linear(draws, hidden, units(width))
        self.output = Linear(draws, units(width), hidden)
        head_of_unit = np.arange(keys.shape[1]) // width[:, None]
        in_head = head_of_unit[:, None, :] == np.arange(heads.max())[:, None]
        self.in_head = floats(in_head / np.sqrt(width)[:, None, None])[:, None, :, None, :]
        self.head_share = floats(units(heads) / heads[:, None])[:, None, :, None, None]

    def forward(self, asking: Tensor, x: Tensor, is_visible: Tensor) -> tuple[Tensor, Tensor]:
        """`is_visible` is by network, asking month and month; the weights add a window axis."""
        asked, months = is_visible.shape[1:]

        def by_window(values: Tensor, length: int) -> Tensor:
            return values.unflatten(2, (length, -1)).transpose(1, 3).contiguous()

        queries = by_window(self.query(asking), asked)[:, :, None] * self.in_head
        scores = queries.flatten(2, 3) @ by_window(self.key(x), months).mT
        mask = torch.where(is_visible, 0.0, -torch.inf)[:, None, None]
        weights = (scores.unflatten(2, (-1, asked)) + mask).softmax(dim=-1)
        weights = (weights * self.head_share).sum(dim=2)
        attended = weights @ by_window(self.value(x), months)
        return self.output(attended.transpose(1, 3).flatten(2)), weights
