"""The ARIMA family, SVR, the small networks and NeuralProphet, on made-up counts."""

import logging
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from models.forecasters.arima import Arima, Arimax, Sarima, Sarimax
from models.forecasters.bpnn import Bpnn
from models.forecasters.lstm import Lstm
from models.forecasters.neuralprophet.model import NeuralProphet
from models.forecasters.svr import Svr
from models.history.reading import PastReader
from models.quantiles import LEVELS, MEDIAN
from tests.models.made_up import START, history_of, seasonal_counts

ALL = [kind("small") for kind in (Arima, Sarima, Arimax, Sarimax, Svr, Bpnn, Lstm, NeuralProphet)]
SEASONAL = [model for model in ALL if type(model) not in (Arima, Arimax)]
WITH_SIGNALS = [model for model in ALL if type(model) not in (Arima, Sarima)]
NOISE = {"trends:noise": np.random.default_rng(7).uniform(40, 60, 200)}


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def quantiles_of(model, history):
    return model.forecast([history])[0].quantiles


def after_reading(model, history):
    [reading] = PastReader().read([history])
    return reading.to_counts(quantiles_of(model, reading.view(history, model.view)), model.view)


def altered(months, factor, length=120):
    counts = seasonal_counts(length)
    counts[months] *= factor
    return counts


def assert_sane(quantiles, history):
    assert quantiles.shape == (history.horizon, len(LEVELS))
    assert (np.diff(quantiles) >= 0).all()
    assert 0 <= quantiles.min() <= quantiles.max() <= 11 * max(np.nanmax(history.visitors), 1)


AWKWARD = {
    "three years": seasonal_counts(36),
    "a long gap": altered(slice(60, 100), np.nan),
    "every other month": altered(slice(0, None, 2), np.nan),
    "every other year": altered(np.arange(120) // 12 % 2 == 0, np.nan),
    "shut each January": altered(slice(0, None, 12), 0),
    "just collapsed": altered(slice(-2, None), 0.01),
    "constant": np.full(60, 500.0),
    "all zero": np.zeros(48),
    "doubling each year": seasonal_counts(60, growth=0.06),
}


@each(ALL)
def test_awkward_counts_get_a_sane_forecast_in_silence(model, tmp_path, monkeypatch, capfd, caplog):
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.WARNING)
    with warnings.catch_warnings(record=True, action="always") as caught:
        for counts in AWKWARD.values():
            history = history_of(counts, 48, {"trends:noise": NOISE["trends:noise"][: len(counts)]})
            assert_sane(quantiles_of(model.tune(history), history), history)
    assert (caught, caplog.text, *capfd.readouterr(), [*tmp_path.iterdir()]) == ([], "", "", "", [])


@settings(max_examples=12)
@given(
    st.integers(40, 90),
    st.integers(1, 42),
    st.lists(
        st.tuples(st.integers(0, 89), st.integers(1, 14), st.sampled_from([0, 0.1, 8, np.nan]))
    ),
    st.sampled_from(ALL),
)
def test_any_run_of_shocks_gets_a_sane_forecast_or_an_objection(months, horizon, shocks, model):
    counts = seasonal_counts(months)
    for first, length, factor in shocks:
        counts[:-1][first : first + length] *= factor
    history = history_of(counts, horizon, NOISE, closed=(START + months - 1,))
    if model.objection(history) is None:
        assert_sane(quantiles_of(model, history), history)


@each(SEASONAL)
def test_a_past_collapse_does_not_bend_the_forecast(model):
    # One year's months share their luck, so coverage is judged over three histories.
    counts = np.array([seasonal_counts(144, seed) for seed in range(3)])
    counts[:, 98:118] *= np.linspace(0.02, 0.6, 20)
    quantiles = np.vstack([after_reading(model, history_of(c[:132], 12, NOISE)) for c in counts])
    actual = counts[:, 132:].ravel()
    assert np.abs(quantiles[:, MEDIAN] / actual - 1).mean() < 0.08  # the noise alone gives 0.03
    assert ((quantiles[:, 0] < actual) & (actual < quantiles[:, -1])).mean() >= 0.75
    assert (quantiles[:, -1] / quantiles[:, 0]).max() < 1.6


@each(ALL)
def test_a_forecast_neither_reads_nor_moves_the_global_generators(model):
    history = history_of(seasonal_counts(60), 6, NOISE)
    results = []
    for seed in (1, 2):
        state = torch.manual_seed(seed).get_state()
        results.append(quantiles_of(model, history))
        assert torch.equal(torch.get_rng_state(), state)
    np.testing.assert_array_equal(*results)


@each(WITH_SIGNALS)
def test_a_signal_ahead_of_the_counts_moves_the_very_next_month(model):
    interest = np.exp(np.random.default_rng(3).normal(0, 0.08, 121))
    counts = seasonal_counts(120, noise=0.01) * interest[:120]

    def median(latest):
        signals = {"trends:driver": 50 * np.append(interest[:120], latest)}
        return quantiles_of(model, history_of(counts, 3, signals))[0, MEDIAN]

    assert median(1.12) / median(1 / 1.12) > 1.1


@each([Arimax(), Sarimax()])
def test_an_x_variant_objects_without_a_usable_signal(model):
    counts = seasonal_counts()
    assert "needs a signal" in model.objection(history_of(counts))
    assert "needs a signal" in model.objection(history_of(counts, signals={"cases": np.ones(120)}))
    assert model.objection(history_of(counts, signals=NOISE)) is None


def test_sarimax_is_less_sure_once_its_signal_runs_out():
    interest = np.exp(np.random.default_rng(3).normal(0, 0.08, 122))
    counts = seasonal_counts(120, noise=0.01) * interest[:120]
    quantiles = quantiles_of(Sarimax(), history_of(counts, 3, {"trends:driver": 50 * interest}))
    widths = np.log(quantiles[:, -1] / quantiles[:, 0])
    assert widths[2] > 2 * widths[1]


@pytest.mark.parametrize(
    ("model", "chosen"),
    [
        (Sarima(order=(3, 1, 0)), "seasonal_order"),
        (Sarimax(seasonal_order=(0, 0, 1)), "order"),
        (Svr(c=3.1), "gamma"),
        (Bpnn(epochs=20), "hidden_size"),
        (Lstm(epochs=5, samples_per_step=22), "hidden_size"),
    ],
)
def test_tuning_fills_the_open_setting_and_keeps_the_rest(model, chosen):
    tuned = model.tune(history_of(seasonal_counts(72), signals=NOISE))
    assert getattr(tuned, chosen) is not None
    assert replace(tuned, **{chosen: None}) == model


def test_arima_without_terms_is_a_random_walk():
    counts = 1000 * np.exp(np.random.default_rng(0).normal(0, 0.01, 100).cumsum())
    quantiles = quantiles_of(Arima(order=(0, 1, 0)), history_of(counts, 4))
    assert quantiles[:, MEDIAN] == pytest.approx(counts[-1], rel=1e-3)
    widths = quantiles[:, -1] - quantiles[:, 0]
    assert widths[3] / widths[0] == pytest.approx(2, rel=0.01)


def test_sarima_does_not_repeat_an_ongoing_collapse_next_year():
    history = history_of(altered(slice(-6, None), [0.5, 0.02, 0.02, 0.1, 0.3, 0.5]), 12)
    median = after_reading(Sarima(order=(0, 1, 1), seasonal_order=(0, 1, 1)), history)[:, MEDIAN]
    share = median / seasonal_counts(132, noise=0)[120:]
    assert 0.4 < share.min() <= share.max() < 1
    assert (share[1:] / share[:-1]).min() > 0.9  # it recovers, with no second fall


def test_neural_prophet_explains_its_trend_season_and_lags():
    interest = np.exp(np.random.default_rng(3).normal(0, 0.1, 120))
    counts = seasonal_counts(120, noise=0.01) * np.append([1, 1], interest[:-2])
    history = history_of(
        counts, 12, {"trends:driver": 50 * interest, "posts": NOISE["trends:noise"]}
    )
    explained = pd.DataFrame(NeuralProphet().forecast([history])[0].explanations)

    parts = explained[explained.kind == "component"].pivot(index="month", columns="term")["value"]
    assert list(parts.index) == list(history.months)
    assert parts.sum(axis=1).to_numpy() == pytest.approx(seasonal_counts(132, noise=0), rel=0.12)
    assert parts.seasonality.idxmax().month == 7

    weights = explained[explained.kind == "lag_weight"].set_index("term").value
    assert list(weights.index) == [
        *(f"visitors lag {lag}" for lag in (1, 2, 3)),
        *(f"trends:driver lag {lag}" for lag in (1, 2)),
    ]
    assert weights["trends:driver lag 2"] > 4 * abs(weights["trends:driver lag 1"])
