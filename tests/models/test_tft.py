import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.harness import member_forecasts, views_of
from models.forecasters.tft import forecasting
from models.forecasters.tft.candidate import GENES, Candidate
from models.forecasters.tft.forecasting import Holdout
from models.forecasters.tft.model import Tft
from models.forecasters.tft.windows import Framing
from models.quantiles import LEVELS, MEDIAN
from tests.models.made_up import START, history_of, seasonal_counts

SMALL = Tft(budget="small")


def forecast_of(history, model=SMALL):
    return model.forecast([history])[0]


def shares(forecast, kind):
    return {each.term: each.value for each in forecast.explanations if each.kind == kind}


def driven(seed, delay, lead, horizon):
    """Simulated counts that follow one of three random signals, `delay` months later."""
    before, driver, after = np.random.default_rng(seed).lognormal(0, 0.3, (3, 120 + horizon))
    counts = seasonal_counts(120, seed, noise=0.02) * np.roll(driver, delay)[:120] ** 0.5
    signals = {"signal:before": before, "signal:driver": driver, "signal:after": after}
    return history_of(counts, horizon, {name: x[: 120 + lead] for name, x in signals.items()})


def test_importing_the_model_does_not_import_torch():
    code = "import sys, models.forecasters.tft.model; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_seasonal_series_is_followed_for_years_with_widening_ranges():
    counts = seasonal_counts(162, growth=0)
    quantiles = forecast_of(history_of(counts[:120], horizon=42)).quantiles
    assert np.abs(quantiles[:, MEDIAN] / counts[120:] - 1).mean() < 0.05
    widths = quantiles[:, -1] / quantiles[:, 0]
    assert 1.05 < widths[0] < widths[12] < widths[24] < widths[36] < 1.5


@settings(max_examples=25)
@given(
    months=st.sampled_from([36, 41, 75, 400]),
    horizon=st.sampled_from([1, 3, 13, 42]),
    spell=st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from([np.nan, 0.0, 500.0, 1e7])),
    lead=st.sampled_from([None, -30, -2, 0, 5]),
)
def test_gaps_zeros_and_flat_spells_give_sound_quantiles(months, horizon, spell, lead):
    counts = seasonal_counts(months)
    first, last = sorted(round(share * months) for share in spell[:2])
    counts[first:last] = spell[2]
    counts[-36:] = np.nan_to_num(counts[-36:], nan=10_000)
    signals = {} if lead is None else {"posts": seasonal_counts(months + lead, seed=1)}
    history = history_of(counts, horizon, signals)
    model = replace(SMALL, steps=2, generations=0).tune(history)
    quantiles = forecast_of(history, model).quantiles
    assert quantiles.shape == (horizon, len(LEVELS))
    assert np.isfinite(quantiles).all()
    assert (np.diff(quantiles, prepend=0) >= 0).all()
    assert quantiles.max() <= 11 * max(np.nanmax(counts), 1)


@pytest.mark.parametrize("count", [0, 250])
def test_a_constant_series_stays_constant(count):
    quantiles = forecast_of(history_of(np.full(48, count))).quantiles
    assert quantiles == pytest.approx(count, abs=2)


def test_a_month_that_is_always_shut_is_forecast_near_zero():
    counts = seasonal_counts()
    counts[::12] = 0
    assert forecast_of(history_of(counts)).quantiles[::12, MEDIAN].max() < 50


def test_declared_closures_do_not_count_as_history():
    counts, closed = seasonal_counts(47), tuple(START + month for month in range(6, 36))
    [seen], _ = views_of(SMALL, [history_of(counts, closed=closed)])
    assert "has 17" in SMALL.objection(seen)


def test_a_declared_closure_is_not_read_as_a_collapse():
    counts = seasonal_counts(132)
    closed = tuple(START + month for month in range(116, 120))
    history = history_of(np.append(counts[:116], np.zeros(4)), horizon=12, closed=closed)
    [quantiles] = member_forecasts(replace(SMALL, generations=0), [history])
    assert quantiles[:, MEDIAN] == pytest.approx(counts[120:], rel=0.2)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("kind", "delay", "lead"), [("past_input", 1, 0), ("known_input", 0, 2)])
def test_a_planted_driver_ranks_first_and_noise_gets_under_an_even_share(kind, delay, lead, seed):
    forecast = forecast_of(driven(seed, delay, lead, horizon=lead or 1), Tft(seeds=4))
    importance = shares(forecast, kind)
    assert max(importance, key=importance.get) == "signal:driver"
    assert max(importance["signal:before"], importance["signal:after"]) < 1 / len(importance)


def test_a_signal_known_beyond_the_last_count_moves_the_nowcast():
    history, medians = driven(seed=0, delay=0, lead=2, horizon=2), []
    for value in (0.7, 1.4):
        history.signals["signal:driver"][121] = value
        medians.append(forecast_of(history, Tft(seeds=2)).quantiles[:, MEDIAN])
    assert medians[1] / medians[0] == pytest.approx([1, 2**0.5], abs=0.15)


def test_training_sees_a_signal_no_further_ahead_than_the_forecast_does():
    framing = Framing.of(driven(seed=0, delay=0, lead=2, horizon=6), trained=120)
    driver = framing.training_windows(6).known[:, framing.known_inputs.index("signal:driver")]
    assert driver.any(axis=0).tolist() == [True, True, False, False, False, False]


def test_explanations_name_every_input_and_lag_and_sum_to_one():
    signals = {"posts": seasonal_counts(122, 1), "cases": seasonal_counts(120, 2)}
    signals["signal:retired"] = seasonal_counts(90, 3)
    history = history_of(seasonal_counts(), signals=signals)
    forecast = forecast_of(history, replace(SMALL, time_steps=3))
    calendar = ["year", "month", "time index", "relative time index"]
    for kind, terms in {
        "past_input": ["visitors", "posts", "cases", *calendar],
        "known_input": ["posts", *calendar],
        "attention": ["lag 1", "lag 2", "lag 3"],
    }.items():
        assert list(shares(forecast, kind)) == terms
        assert sum(shares(forecast, kind).values()) == pytest.approx(1)


def test_the_months_held_out_do_not_reach_the_training_windows():
    counts = seasonal_counts(47)
    changed = np.append(counts[:41], 5 * counts[41:])
    first, second = (Holdout.of(history_of(x, horizon=1), 12) for x in (counts, changed))
    np.testing.assert_equal(vars(first.training), vars(second.training))
    assert len(first.validation.target) == 6


def test_a_zero_count_is_judged_against_two_percent_of_the_mean():
    trial = Holdout.of(history_of([1000] * 46 + [0], horizon=1), 12)
    # Five months are exact, and the last is 1000 too high, against 20.
    assert trial.mape(np.zeros((1, 6, 1))) == pytest.approx([100 * 1000 / 20 / 6])


@pytest.mark.parametrize("search", ["ade", "de", "ga"])
def test_tuning_fills_the_open_settings_and_trains_no_candidate_twice(search, monkeypatch):
    trained, train = [], forecasting.train

    def recorded(candidates, *rest):
        trained.extend(candidates)
        return train(candidates, *rest)

    monkeypatch.setattr(forecasting, "train", recorded)
    fixed = {"time_steps": 3, "windows_per_batch": 7, "learning_rate": 0.05, "continuous_size": 2}
    model = Tft(search=search, population=6, generations=5, steps=2, **fixed)
    tuned = model.tune(history_of(seasonal_counts(47), horizon=1))
    assert len(set(trained)) == len(trained) > 6
    assert all(fixed.items() <= candidate._asdict().items() for candidate in trained)
    assert Candidate(**{name: getattr(tuned, name) for name in GENES}) in trained
    assert tuned.tune(history_of(seasonal_counts(60))) is tuned


def test_results_follow_the_seed_and_leave_the_global_generators_alone():
    history, model = history_of(seasonal_counts(48), horizon=3), replace(SMALL, steps=3)
    results = []
    for global_seed in (1, 2):
        state = torch.manual_seed(global_seed).get_state()
        results.append(forecast_of(history, model.tune(history)).quantiles)
        assert torch.equal(torch.get_rng_state(), state)
    reseeded = replace(model.tune(history), seed=1)
    assert np.array_equal(*results)
    assert not np.array_equal(results[0], forecast_of(history, reseeded).quantiles)


def test_settings_at_their_limits_work():
    sizes = {name: 48 for name in GENES if name != "learning_rate"}
    forecast = forecast_of(history_of(seasonal_counts(41)), Tft(steps=2, seeds=1, **sizes))
    assert np.isfinite(forecast.quantiles).all()


@pytest.mark.parametrize(
    "setting", [{"population": 3}, {"hidden_size": 0}, {"time_steps": 49}, {"search": "grid"}]
)
def test_a_setting_out_of_range_is_refused_by_name(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Tft(**setting)


def test_a_leading_signal_halves_the_error_and_earns_a_gain_that_noise_does_not():
    errors, gains = np.zeros(2), []
    for seed in range(3):
        whole = driven(seed, delay=1, lead=0, horizon=1)
        for names, column in ((["signal:driver"], 0), (["signal:before", "signal:after"], 1)):
            for counted in (118, 119):
                signals = {name: whole.signals[name][:counted] for name in names}
                forecast = forecast_of(history_of(whole.visitors[:counted], 1, signals))
                errors[column] += abs(forecast.quantiles[0, MEDIAN] / whole.visitors[counted] - 1)
            gains.append(forecast.signal_gains[0])
    assert errors[0] < 0.5 * errors[1]
    assert min(gains[::2]) > 0.5
    assert max(gains[1::2]) < 0.1
