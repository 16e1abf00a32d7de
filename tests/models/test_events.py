"""Declared events, on made-up counts from 2012 through 2019."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.history.archive import Archive
from models.history.events import Event
from models.history.snapshot import Profile
from models.planning.adjustment import Adjusted
from models.planning.backtests import with_known_events
from models.planning.rows import month_rows
from models.planning.scenarios import SignalChange
from models.planning.totals import Outlook, PeriodOfYear
from models.quantiles import MEDIAN, normal_quantiles
from tests.models.made_up import START, history_of
from tests.models.made_up_archive import versions_of

TODAY = date(2020, 1, 15)
STEPS = np.arange(96)
NOISE = np.random.default_rng(0).normal(0, 0.02, 96)
USUAL = 1000 * np.exp(0.004 * STEPS + 0.4 * np.sin(STEPS * np.pi / 6) + NOISE)
FORECAST = normal_quantiles(np.full(12, 1000.0), np.full(12, 50.0))


def months(first, last=None):
    return tuple(pd.period_range(first, last or first, freq="M"))


def during(event):
    return event.strength(START.ordinal, len(USUAL))


def archive_of(events, closed=(), **counts):
    versions = pd.concat(
        versions_of("visitors", c).assign(destination=k) for k, c in counts.items()
    )
    profiles = {key: Profile(key, closed=closed) for key in counts}
    return Archive(versions, profiles, TODAY, events=events)


def adjusted(events, counts=USUAL, as_of=TODAY):
    return Adjusted.on(archive_of(events, a=counts), "a", as_of, FORECAST)


def test_an_event_moves_its_months_alone_and_widens_their_range():
    forecast = adjusted([Event("fair", ("a",), months("2020-03", "2020-04"), change=0.2)])
    np.testing.assert_allclose(forecast.quantiles[2:4, MEDIAN], 1200)
    assert (np.ptp(forecast.quantiles[2:4], axis=1) > 1.5 * np.ptp(FORECAST[0])).all()
    np.testing.assert_array_equal(np.delete(forecast.quantiles, [2, 3], axis=0), FORECAST[:10])


def test_a_closure_is_certain_and_a_closed_month_gains_nobody():
    fair = Event("fair", ("a",), months("2020-01", "2020-02"), visitors=500)
    assert (
        not adjusted([fair, replace(fair, key="shut", visitors=None, change=-1)])
        .quantiles[:2]
        .any()
    )
    archive = archive_of([fair], months("2020-01"), a=USUAL)
    assert list(Adjusted.on(archive, "a", TODAY, 0 * FORECAST).effect[:3]) == [0, 500, 0]


@given(st.floats(-0.9, 3), st.booleans())
def test_an_event_of_the_stated_size_leaves_no_trace_in_the_snapshot(change, is_lasting):
    event = Event("e", ("a",), months("2019-08", "2020-02"), is_lasting, change)
    archive = archive_of([event], a=USUAL * (1 + change * during(event)))
    np.testing.assert_allclose(archive.snapshot("a", TODAY, 12).visitors, USUAL, rtol=0.02)


@pytest.mark.parametrize("real", [0, 1.5])
def test_a_size_that_the_counts_belie_is_not_left_in_the_history(real):
    event = Event("warning", ("a",), months("2019-09", "2019-12"), change=-0.5)
    archive = archive_of([event], a=USUAL * (1 + real * during(event)))
    np.testing.assert_allclose(archive.snapshot("a", TODAY, 12).visitors, USUAL, rtol=0.07)


@pytest.mark.parametrize(
    "event",
    [
        Event("biennial", ("a",), (*months("2016-07"), *months("2018-07"), *months("2020-07"))),
        Event("new_road", ("a",), months("2019-05"), is_lasting=True),
    ],
)
def test_a_size_is_learned_from_the_events_past_months(event):
    forecast = adjusted([event], USUAL * (1 + 0.6 * during(event)))
    assert forecast.quantiles[6, MEDIAN] == pytest.approx(1600, rel=0.04)


def test_an_event_with_no_size_and_no_past_moves_nothing():
    forecast = adjusted([Event("fair", ("a",), months("2020-03"))])
    assert not forecast.events
    np.testing.assert_array_equal(forecast.quantiles, FORECAST)


def test_a_day_before_it_was_known_sees_only_its_months_that_had_begun():
    event = Event("e", ("a",), months("2019-05", "2019-08"), change=1, known_from=date(2019, 7, 1))
    assert list(adjusted([event], as_of=date(2019, 6, 30)).factor[:4]) == [2, 1, 1, 1]
    assert list(adjusted([event], as_of=date(2019, 7, 1)).factor[:4]) == [2, 2, 1, 1]
    assert not adjusted([replace(event, is_lasting=True)], as_of=date(2019, 6, 30)).events


def test_a_backtest_has_the_events_known_on_its_day():
    event = Event("e", ("a",), months("2019-09"), change=1, known_from=date(2019, 7, 15))
    backtests = pd.concat(
        month_rows("a", origin, FORECAST, model="m", as_of=(origin + 1).end_time.floor("D"))
        for origin in months("2019-05", "2019-06")
    )
    moved = with_known_events(backtests, archive_of([event], a=USUAL))
    assert list(moved.forecast[moved.month == "2019-09-01"]) == [1000, 2000]


def test_a_closure_is_seen_from_the_day_it_was_declared():
    closed, declared_on = months("2019-10"), date(2019, 3, 3)
    profiles, versions = (
        {"made_up": Profile("made_up", closed=closed)},
        versions_of("visitors", USUAL),
    )
    archive = Archive(
        versions, profiles, TODAY, declared_on={("made_up", "closed", *closed): declared_on}
    )
    assert archive.snapshot("made_up", declared_on, 12).profile.closed == closed
    assert archive.snapshot("made_up", date(2019, 3, 2), 12).profile.closed == ()


def test_visitors_are_shared_by_size_and_their_doubt_does_not_cancel_in_a_total():
    expo = Event("expo", ("a", "b"), months("2020-01", "2020-12"), visitors=8000)
    archive = archive_of([expo], a=USUAL, b=3 * USUAL)
    a, b = (Adjusted.on(archive, key, TODAY, FORECAST) for key in "ab")
    assert (a.effect[0], b.effect[0]) == pytest.approx((2000, 6000))
    [total] = Outlook.total([a.outlook(0), b.outlook(0)]).totals(PeriodOfYear(), 2020)
    assert (total["q10"], total["q90"]) == pytest.approx(
        (24_000 + 48_000, 24_000 + 144_000), rel=0.08
    )


def test_a_shock_fades_in_even_steps():
    shock = Event("flood", ("a",), months("2020-02", "2020-04"), change=-0.6, fades=True)
    assert list(adjusted([shock]).factor[:6]) == pytest.approx([1, 0.4, 0.6, 0.8, 1, 1])


def test_a_signal_that_is_zero_is_changed_by_adding_and_not_by_a_share():
    history = replace(history_of(USUAL, 3, key="a"), signals={"signal:fairs": np.zeros(99)})
    assert SignalChange("signal:fairs", ("a",), 0.5, 0, ()).applied_to(history) is history
    added = SignalChange("signal:fairs", ("a",), 0, 2, months("2020-02")).applied_to(history)
    assert list(added.signals["signal:fairs"][-4:]) == [0, 0, 2, 0]
