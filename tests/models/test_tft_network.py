from dataclasses import replace

import numpy as np
import pytest
import torch

from models.forecasters.tft.candidate import Candidate
from models.forecasters.tft.layers import Attention, BatchedLstm, Draws, Norm, units
from models.forecasters.tft.network import Network
from models.forecasters.tft.population import GRADIENT_NORM, Adam, predict, train
from models.forecasters.tft.windows import Framing
from tests.models.made_up import history_of, seasonal_counts

POPULATION = [
    Candidate(2, 5, 0.02, 3, 4, 8, seed=1),
    Candidate(12, 20, 0.001, 8, 3, 2, seed=2),
    Candidate(5, 11, 0.01, 6, 2, 5, seed=3),
]


@pytest.fixture(scope="module")
def windows():
    counts = seasonal_counts(60)
    counts[[20, 21, 40]] = np.nan
    history = history_of(counts, horizon=4, signals={"posts": seasonal_counts(62, seed=1)})
    return Framing.of(history, trained=60).training_windows(12)


@pytest.fixture(scope="module")
def trained(windows):
    return train(POPULATION, windows, steps=10)


def noise(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


@pytest.mark.parametrize("row", range(len(POPULATION)))
def test_a_candidate_trains_the_same_alone_as_in_a_population(windows, trained, row):
    alone = predict(train([POPULATION[row]], windows, steps=10), windows).quantiles[0]
    untrained = predict(train([POPULATION[row]], windows, steps=0), windows).quantiles[0]
    assert (alone - untrained).abs().max() > 0.01
    torch.testing.assert_close(predict(trained, windows).quantiles[row], alone, atol=1e-4, rtol=0)


def test_a_candidate_that_diverges_leaves_the_others_alone(windows, trained):
    wild = POPULATION[0]._replace(learning_rate=float("inf"))
    quantiles = predict(train([wild, *POPULATION[1:]], windows, steps=10), windows).quantiles
    assert quantiles[0].isnan().all()
    torch.testing.assert_close(quantiles[1:], predict(trained, windows).quantiles[1:])


def test_attention_covers_a_candidates_own_past_and_never_the_future(windows, trained):
    attention = predict(trained, windows).attention
    for weights, candidate in zip(attention, POPULATION, strict=True):
        for ahead in range(4):
            attended = weights[:, ahead].sum(dim=0).nonzero().flatten().tolist()
            assert attended == list(range(12 - candidate.time_steps, 12 + ahead + 1))
    torch.testing.assert_close(attention.sum(dim=3), torch.ones(attention.shape[:3]))


def test_a_later_input_changes_no_earlier_month(windows, trained):
    changed = replace(windows, known=windows.known + np.array([0, 0, 5, 5]))
    before, after = predict(trained, windows).quantiles, predict(trained, changed).quantiles
    assert torch.equal(before[:, :, :2], after[:, :, :2])
    assert not torch.equal(before[:, :, 2], after[:, :, 2])


def test_the_norm_agrees_with_torch_on_the_units_owned():
    x = noise(2, 8, 5)
    normed = Norm(units([3, 8]))(x)
    torch.testing.assert_close(normed[0, :3].T, torch.layer_norm(x[0, :3].T, [3]))
    assert not normed[0, 3:].any()


def test_the_lstm_agrees_with_torch():
    ours, theirs = BatchedLstm(Draws.seeded([0]), units([3])), torch.nn.LSTM(3, 3)

    def in_torchs_form(weights):
        admit, keep, emit, proposal = weights[0].chunk(4)
        return torch.cat([admit, keep, proposal / 2, emit])

    theirs.load_state_dict(
        {
            "weight_ih_l0": in_torchs_form(ours.from_input.weight),
            "weight_hh_l0": in_torchs_form(ours.from_state),
            "bias_ih_l0": in_torchs_form(ours.from_input.bias).flatten(),
            "bias_hh_l0": torch.zeros(12),
        }
    )
    x, start = noise(6, 2, 3), torch.zeros(1, 3, 2)
    states, _, _ = ours(x.flatten(0, 1).T[None], start, start, torch.ones(1, 6, dtype=bool))
    torch.testing.assert_close(states[0].T, theirs(x)[0].flatten(0, 1))


def test_attention_is_the_mean_of_torchs_heads_over_shared_values():
    layer, x = Attention(Draws.seeded([0]), units([6]), np.array([2])), noise(1, 6, 5)
    attended, _ = layer(x, x, torch.ones(1, 5, 5, dtype=bool).tril())
    queries, keys = (project(x).view(2, 3, 5).mT for project in (layer.query, layer.key))
    heads = torch.nn.functional.scaled_dot_product_attention(
        queries, keys, layer.value(x).mT.expand(2, -1, -1), is_causal=True
    )
    torch.testing.assert_close(attended, layer.output(heads.mean(dim=0, keepdim=True).mT))


def test_the_optimiser_agrees_with_torchs_adam_and_clipping():
    ours, theirs = (Network([Candidate()], past_inputs=2, known_inputs=2) for _ in range(2))
    our_adam, their_adam = Adam(ours, [0.01]), torch.optim.Adam(theirs.parameters(), lr=0.01)

    def loss(network, size):
        return size * sum((weights - 3).square().sum() for weights in network.parameters())

    for size in (1.0, 1e-4, 10.0):
        our_adam.step(loss(ours, size), pace=1)
        their_adam.zero_grad()
        loss(theirs, size).backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), GRADIENT_NORM)
        their_adam.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=2e-5, rtol=0)
