"""Signals earn their say. All counts and signals are made up."""

from dataclasses import replace

import numpy as np
import pytest

from models.explain.signal_value import signal_value
from models.forecasters.structural.fit import fit_structure
from models.forecasters.structural.model import Structural
from models.forecasters.structural.nowcast import nowcast
from models.history.signals import keyword_correlations, usable_signals
from models.quantiles import MEDIAN
from tests.models.made_up import history_of, seasonal_counts

COUNTED, LEAD = 132, 3


def world(seed, noise_keywords=0, has_driver=True):
    random = np.random.default_rng(seed)
    length = COUNTED + LEAD
    demand = seasonal_counts(length, seed, noise=0.01) * np.exp(
        random.normal(0, 0.04, length).cumsum()
    )
    signals = {
        f"trends:noise {n}": 50 * np.exp(random.normal(0, 0.1, length))
        for n in range(noise_keywords)
    }
    if has_driver:
        signals["trends:driver"] = demand / 200 * np.exp(random.normal(0, 0.015, length))
    return history_of(demand[:COUNTED], signals=signals), demand[COUNTED:]


def quantiles(history):
    return Structural().forecast([history])[0].quantiles


def test_a_planted_driver_ranks_first_and_is_worth_more_than_noise():
    history, _ = world(0, noise_keywords=30)
    assert next(iter(keyword_correlations(history))) == "trends:driver"
    [value] = signal_value(history)
    assert value.is_useful
    assert value.error_with < 0.8 * value.error_without


def test_a_driver_cuts_the_error_and_the_interval_of_the_uncounted_months():
    errors, widths = np.zeros(2), np.zeros(2)
    for seed in range(10):
        history, truth = world(seed)
        both = np.array([quantiles(h)[:LEAD] for h in (history, replace(history, signals={}))])
        errors += np.abs(both[..., MEDIAN] / truth - 1).sum(axis=1)
        widths += np.ptp(both, axis=2).sum(axis=1)
    assert errors[0] < 0.6 * errors[1]
    assert widths[0] < 0.8 * widths[1]


def test_the_nowcast_carries_into_the_months_after_the_signal_ends():
    history, _ = world(0)
    lifted = history.signals["trends:driver"] * np.where(history.months > history.origin, 1.08, 1)
    change = quantiles(replace(history, signals={"trends:driver": lifted})) / quantiles(history)
    assert change[LEAD + 3, MEDIAN] > 1.03


def test_the_best_of_many_noise_keywords_earns_next_to_nothing():
    histories = [world(seed, noise_keywords=50, has_driver=False)[0] for seed in range(20)]
    assert sum(signal_value(history)[0].is_useful for history in histories) <= 1
    told = [nowcast(history, fit_structure(history)).surprises[:LEAD] for history in histories]
    assert np.abs(told).mean() < 0.05


@pytest.mark.parametrize("months_ago", [0, 8])
def test_the_forecast_does_not_follow_a_signal_that_jumps_tenfold(months_ago):
    history, truth = world(0)
    factor = np.where(history.months > history.origin - months_ago, 10, 1)
    broken = replace(history, signals={"trends:driver": factor * history.signals["trends:driver"]})
    assert quantiles(broken)[:LEAD, MEDIAN] == pytest.approx(truth, rel=0.15)


def test_a_retired_signal_changes_nothing():
    history, _ = world(0)
    retired = np.where(
        history.months < history.origin - 20, history.signals["trends:driver"], np.nan
    )
    np.testing.assert_array_equal(
        quantiles(replace(history, signals={"cases": retired})),
        quantiles(replace(history, signals={})),
    )


@pytest.mark.parametrize("fallen_too", ["visitors", "posts", "trends:other", None])
def test_a_collapse_in_searches_is_believed_if_the_counts_or_another_source_share_it(fallen_too):
    series = {name: seasonal_counts() for name in ("visitors", "posts", "trends:a", "trends:other")}
    for name in {"trends:a", fallen_too} - {None}:
        series[name][-2:] /= 10
    searches = usable_signals(history_of(series.pop("visitors"), signals=series))["trends:a"]
    assert np.isfinite(searches[119]) == (fallen_too in ("visitors", "posts"))


def test_a_planned_leap_in_the_users_own_signal_is_no_break():
    history, _ = world(0)
    seats = history.signals["trends:driver"]
    planned = seats * np.where(history.months > history.origin, 6, 1)
    usual, more = (
        quantiles(replace(history, signals={"signal:seats": s})) for s in (seats, planned)
    )
    assert (more[:LEAD, MEDIAN] > 2 * usual[:LEAD, MEDIAN]).all()
