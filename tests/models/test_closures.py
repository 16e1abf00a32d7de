"""Seasonal sites, from their versions to the published forecast. All counts are made up."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from models.backtest.fitting import Fitting
from models.backtest.jobs import Runner
from models.backtest.plan import make_plans
from models.history.archive import Archive
from models.history.snapshot import Profile
from models.quantiles import MEDIAN
from models.registry import MODELS
from tests.models.made_up import START, seasonal_counts
from tests.models.made_up_archive import versions_of

MONTHS = pd.period_range(START, periods=132)
TRUTH = seasonal_counts(len(MONTHS), noise=0.02)
IS_WINTER = ~MONTHS.month.isin(range(4, 11))


def archive_of(counts, closed=()):
    profiles = {"made_up": Profile("made_up", closed=tuple(closed))}
    return Archive(versions_of("visitors", counts), profiles, date(2022, 3, 15))


def medians(counts, closed=()):
    plans = make_plans(archive_of(counts, closed), {"made_up": 24}, "small", False)
    fitting = Fitting(plans, Runner())
    fitting.fit({name: {"made_up": MODELS[name]()} for name in ("seasonal_naive", "structural")})
    live = plans["made_up"].live
    assert "structural" in live.forecasts
    return pd.Series(fitting.combine()[live].quantiles[:, MEDIAN], live.history.future)


@pytest.mark.parametrize("winters", [0, np.nan])
@pytest.mark.parametrize("declared", [[], MONTHS[IS_WINTER][:-2]])
def test_winters_are_forecast_shut_however_they_are_recorded(winters, declared):
    forecast = medians(np.where(IS_WINTER, winters, TRUTH)[:118], declared)
    is_open = forecast.index.month.isin(range(4, 11))
    assert not forecast[~is_open].any()
    assert forecast["2022-04":"2022-10"].sum() == pytest.approx(TRUTH[123:130].sum(), rel=0.05)


def test_a_first_winter_opening_leaves_the_summer_alone():
    counts = np.where(IS_WINTER, 0, TRUTH)[:120]
    counts[118:] = TRUTH[118:120]
    assert medians(counts)["2022-07"] == pytest.approx(TRUTH[126], rel=0.15)


def test_one_high_month_is_not_expected_to_last():
    counts = TRUTH[:120].copy()
    counts[-1] *= 3
    assert medians(counts)[:12].sum() == pytest.approx(TRUTH[120:].sum(), rel=0.1)


def test_years_of_declared_closure_are_no_season():
    counts = TRUTH[:120].copy()
    counts[78:118] = 0
    assert medians(counts, MONTHS[78:118]).min() > 0.5 * TRUTH.min()


def test_a_declared_closure_with_no_row_counts_zero_and_other_gaps_stay():
    counts = TRUTH[:120].copy()
    counts[[100, 110]] = np.nan
    history = archive_of(counts, [MONTHS[110]]).snapshot("made_up", date(2022, 3, 15), 1)
    np.testing.assert_array_equal(history.visitors[[100, 110]], [np.nan, 0])
    assert history.profile.closed == (MONTHS[110],)
