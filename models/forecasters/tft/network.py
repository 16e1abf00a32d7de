"""The Temporal Fusion Transformer of Lim, Arik, Loeff and Pfister, for many candidates at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from models.forecasters.tft.candidate import Candidate
from models.forecasters.tft.layers import (
    Attention,
    BatchedLstm,
    Draws,
    Drop,
    Gate,
    GatedResidual,
    Linear,
    VariableSelection,
    floats,
    units,
)
from models.quantiles import LEVELS, NORMAL_SCORES

CONTEXTS = 4  # for variable selection, enrichment, and the LSTM's first state and cell


class Output(NamedTuple):
    quantiles: Tensor  # network, window, month ahead, level
    past_weights: Tensor  # network, variable, past month, window
    known_weights: Tensor  # network, variable, month ahead, window
    attention: Tensor  # network, window, month ahead, month (past, then ahead)


def no_dropout(months: int) -> Drop:
    return lambda x: x


class Network(nn.Module):
    """One independent network for each candidate, padded to the size of the largest."""

    def __init__(self, candidates: Sequence[Candidate], past_inputs: int, known_inputs: int):
        super().__init__()
        draws = Draws.seeded([candidate.seed for candidate in candidates])
        hidden = units([candidate.hidden_size for candidate in candidates])
        continuous = units([candidate.continuous_size for candidate in candidates])
        heads = np.array([candidate.attention_heads for candidate in candidates])
        # Windows end together, so a short one is padded at its start.
        lengths = units([candidate.time_steps for candidate in candidates])
        self.is_read = torch.from_numpy(lengths).flip(1)

        self.destination = draws.uniform(hidden[:, :, None], 1.0)  # the one static covariate
        contexts = hidden.repeat(CONTEXTS, axis=0)
        self.static_encoder = GatedResidual(draws, contexts, contexts)
        self.select_past = VariableSelection(draws, past_inputs, continuous, hidden)
        self.select_known = VariableSelection(draws, known_inputs, continuous, hidden)
        self.encoder, self.decoder = BatchedLstm(draws, hidden), BatchedLstm(draws, hidden)
        self.after_lstm = Gate(draws, hidden, hidden)
        self.enrich = GatedResidual(draws, hidden, hidden, context=hidden)
        self.attention = Attention(draws, hidden, heads)
        self.after_attention = Gate(draws, hidden, hidden)
        self.feed_forward = GatedResidual(draws, hidden, hidden)
        self.before_output = Gate(draws, hidden, hidden)
        # Training starts from a standard normal forecast, which is the targets' scale.
        self.output = Linear(draws, hidden, units([len(LEVELS)] * len(hidden)), gain=0.0)

    def forward(
        self, past: Tensor, known: Tensor, dropout: Callable[[int], Drop] = no_dropout
    ) -> Output:
        """Inputs are by network, variable, month and window."""
        networks, _, behind, windows = past.shape
        ahead = known.shape[2]
        drop_past, drop_ahead, drop_all = dropout(behind), dropout(ahead), dropout(behind + ahead)

        static = self.destination.repeat_interleave(CONTEXTS, dim=0)
        contexts = self.static_encoder(static, no_dropout(1)).unflatten(0, (networks, CONTEXTS))
        selection, enrichment, state, cell = contexts.unbind(1)
        past, past_weights = self.select_past(past.flatten(2), selection, drop_past)
        known, known_weights = self.select_known(known.flatten(2), selection, drop_ahead)

        is_ahead = torch.ones(networks, ahead, dtype=torch.bool)
        encoded, state, cell = self.encoder(past, state.expand(-1, -1, windows), cell, self.is_read)
        decoded, _, _ = self.decoder(known, state, cell, is_ahead)
        local = self.after_lstm(
            torch.cat([encoded, decoded], dim=2), torch.cat([past, known], dim=2), drop_all
        )
        enriched = self.enrich(local, drop_all, enrichment)

        is_causal = torch.ones(ahead, behind + ahead, dtype=torch.bool).tril(behind)
        is_visible = is_causal & torch.cat([self.is_read, is_ahead], dim=1)[:, None]
        asking = enriched[:, :, behind * windows :]
        attended, attention = self.attention(asking, enriched, is_visible)
        x = self.feed_forward(self.after_attention(attended, asking, drop_ahead), drop_ahead)
        x = self.output(self.before_output(x, local[:, :, behind * windows :], no_dropout(1)))
        return Output(
            x.unflatten(2, (ahead, windows)).permute(0, 3, 2, 1) + floats(NORMAL_SCORES),
            past_weights.unflatten(2, (behind, windows)),
            known_weights.unflatten(2, (ahead, windows)),
            attention,
        )
