"""The structural model and the ensemble on awkward series. Counts are made up, or say so."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.backtest.fitting import Fitting
from models.backtest.jobs import Runner
from models.backtest.plan import make_plans
from models.explain.components import explain
from models.forecasters.seasonal_naive import SeasonalNaive
from models.forecasters.smoother import Smoother
from models.forecasters.structural.model import Structural
from models.history.archive import Archive
from models.history.calendar_terms import holiday_days
from models.history.disruptions import find_disruptions, shut_months, undisturbed_counts
from models.history.snapshot import Profile
from models.model import Forecast, Model, UnavailableError
from models.quantiles import MEDIAN, NORMAL_SCORES
from models.registry import FAST, MODELS
from tests.models.made_up import START, history_of, seasonal_counts
from tests.models.made_up_archive import versions_of


def median(history, model=None):
    return (model or Structural()).forecast([history])[0].quantiles[:, MEDIAN]


def error(forecast, truth):
    return np.abs(forecast / truth - 1).max()


@pytest.mark.parametrize("model", [Structural(), Smoother()])
def test_a_past_collapse_and_a_gap_do_not_bend_the_season(model):
    counts = seasonal_counts(156)
    counts[98:122] *= np.linspace(0.02, 0.9, 24) * np.tile([1, 0.3, 1.2], 8)
    counts[110] = np.nan
    truth = seasonal_counts(168, noise=0)[156:]
    assert error(median(history_of(counts), model)[:12], truth) < 0.1


def test_only_a_disruption_that_is_over_gives_way_to_the_usual_path():
    truth = seasonal_counts(156, noise=0.01)
    counts = truth.copy()
    counts[98:110] *= np.linspace(0.02, 0.6, 12)
    counts[-3:] *= 0.1
    mended = undisturbed_counts(history_of(counts))
    assert error(mended[:-3], truth[:-3]) < 0.1
    assert list(mended[-3:]) == list(counts[-3:])


@pytest.mark.parametrize("name", FAST)
def test_the_real_pandemic_is_not_expected_to_come_round_again(shared, name):
    airports = pd.read_csv(shared / "bench/data/airports.csv")
    schiphol = airports[airports.destination == "NL_EHAM"]
    history = history_of(schiphol.visitors, 36, start=pd.Period(schiphol.month.iloc[0], "M"))
    try:
        years = median(history, MODELS[name]()).reshape(3, 12).sum(axis=1)
    except UnavailableError as reason:
        pytest.skip(str(reason))
    assert years.min() > 0.9 * schiphol.visitors[-12:].sum()


def test_a_record_summer_is_a_disruption_upwards_and_is_not_expected_again():
    counts = seasonal_counts(120)
    counts[101:105] *= 1.8
    [spell] = find_disruptions(history_of(counts))
    assert (spell.direction, spell.first_month, spell.is_ongoing) == ("up", START + 101, False)
    assert error(median(history_of(counts))[:12], seasonal_counts(132, noise=0)[120:]) < 0.1


def test_in_a_collapse_the_forecast_starts_low_and_recovers():
    counts = seasonal_counts(120)
    counts[-5:] *= 0.1
    share = median(history_of(counts)) / seasonal_counts(144, noise=0)[120:]
    assert share[0] < 0.3 < share[-1] < 1.05


def test_a_disruption_can_be_declared_and_dismissed():
    counts = seasonal_counts(120)
    counts[100] *= 3
    assert find_disruptions(history_of(counts, undisrupted=(START + 100,))) == []
    declared = find_disruptions(history_of(counts, disrupted=(START + 50,)))
    assert [spell.is_declared for spell in declared] == [True, False]


@pytest.mark.parametrize(("country", "busier"), [("FR", "2024-03"), ("RS", "2024-05")])
def test_the_forecast_moves_with_the_countrys_easter(country, busier):
    months = pd.period_range(START, periods=156)
    days = holiday_days((country,), months)["easter"]
    assert days[months == busier] > 0
    truth = seasonal_counts(156, noise=0) * np.exp(0.03 * days)
    counts = seasonal_counts(144, noise=0.02) * np.exp(0.03 * days[:144])
    assert error(median(history_of(counts, country=country))[2:5], truth[146:149]) < 0.05


def test_yearly_and_planned_closures_are_shut_and_two_lockdowns_are_not():
    counts = seasonal_counts(120)
    counts[0::12] = 0
    counts[[99, 111]] = 0
    shut = shut_months(history_of(counts, closed=(START + 125,)))
    assert list(np.flatnonzero(shut)) == [0, 5, 12]


@given(
    months=st.integers(15, 200),
    level=st.sampled_from([0, 0.3, 50, 1e12]),
    noise=st.sampled_from([0, 0.05, 1.5]),
    spoiled=st.sampled_from([0, 0.1, 0.9]),
    filler=st.sampled_from([0, np.nan]),
    is_flat=st.booleans(),
)
def test_any_series_gets_ordered_quantiles_of_its_own_size(
    months, level, noise, spoiled, filler, is_flat
):
    counts = np.full(months, level, float) if is_flat else seasonal_counts(months, 1, level, noise)
    counts[1:-1][np.random.default_rng(months).random(months - 2) < spoiled] = filler
    history = history_of(counts)
    for model in (SeasonalNaive(), Smoother(), Structural()):
        if model.objection(history) is None:
            [forecast] = model.forecast([history])
            assert (np.diff(forecast.quantiles, prepend=0) >= 0).all()
            assert forecast.quantiles[:, MEDIAN].max() <= 10 * np.nanmax(counts) + 1


def test_a_constant_series_stays_constant():
    assert error(median(history_of(np.full(60, 500.0)))[:12], 500) < 0.035


def test_the_components_add_up_and_easter_is_in_the_calendar():
    days = holiday_days(("FR",), pd.period_range(START, periods=144))["easter"]
    history = history_of(seasonal_counts(144, noise=0.02) * np.exp(0.03 * days), country="FR")
    parts = pd.DataFrame(explain(history, median(history))).pivot(
        index="month", columns="term", values="value"
    )
    assert parts.sum(axis=1).to_numpy() == pytest.approx(median(history))
    assert parts.calendar["2024-03"] > 0 > parts.calendar["2024-04"]
    assert (parts.signals == 0).all()


@dataclass(frozen=True)
class Oracle(Model):
    """Knows how the counts were made, give or take a bias and an interval of the wrong width."""

    bias: float = 1
    width: float = 1

    batch_size = 12

    def forecast(self, snapshot):
        ends = [len(history.visitors) + history.horizon for history in snapshot]
        truths = [self.bias * seasonal_counts(end, noise=0)[-24:, None] for end in ends]
        return [Forecast(truth * np.exp(0.04 * self.width * NORMAL_SCORES)) for truth in truths]


def live_combination(**lineup):
    keys = [f"place_{seed}" for seed in range(12)]
    versions = pd.concat(
        versions_of("visitors", seasonal_counts(120, seed)).assign(destination=key)
        for seed, key in enumerate(keys)
    )
    archive = Archive(versions, {key: Profile(key) for key in keys}, date(2022, 1, 15))
    fitting = Fitting(make_plans(archive, dict.fromkeys(keys, 24), "full"), Runner())
    fitting.fit({name: dict.fromkeys(keys, model) for name, model in lineup.items()})
    combinations = fitting.combine()
    plan = fitting.plans[keys[0]]
    return combinations[plan.costly[0]], combinations[plan.live]


def test_a_weak_member_loses_its_weight_but_only_once_it_has_been_scored():
    first, live = live_combination(good=Oracle(), weak=Oracle(bias=1.3))
    assert first.weights["weak"] == pytest.approx(0.5)
    assert live.weights["weak"] < 0.05


@pytest.mark.parametrize("width", [0.5, 2])
def test_an_interval_of_the_wrong_width_moves_towards_the_right_one(width):
    first, live = (
        np.log(c.quantiles[:, -2] / c.quantiles[:, MEDIAN]).mean() / (0.04 * NORMAL_SCORES[-2])
        for c in live_combination(only=Oracle(width=width))
    )
    assert first == pytest.approx(width)
    assert abs(np.log(live)) < 0.65 * abs(np.log(width))
