import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.planning.totals import Outlook, shock_factors
from models.quantiles import COLUMNS, MEDIAN, normal_quantiles
from tests.models.made_up import history_of


def outlook(counts, key="a", through=48):
    """Months from 2012-01: the counts, then a forecast of 1000 give or take 100."""
    horizon = through - len(counts)
    quantiles = normal_quantiles(np.full(horizon, 1000.0), np.full(horizon, 100.0))
    return Outlook.of(history_of(counts, horizon, key=key), quantiles)


def test_a_year_is_its_counts_plus_its_forecasts_with_an_interval_of_its_own():
    this, following = outlook([900] * 30).years()
    assert (this["year"], this["counted_months"], this["forecast"]) == (2014, 6, 6 * 900 + 6000)
    assert this["previous_year_visitors"] == 12 * 900
    assert following["previous_year_visitors"] == this["forecast"]
    summed_bounds, if_independent = 12 * 256, 12**0.5 * 256
    assert 1.3 * if_independent < following["q90"] - following["q10"] < 0.95 * summed_bounds


def test_a_year_with_an_unreported_month_has_no_total():
    this, following = outlook([900] * 26 + [np.nan] + [900] * 3).years()
    assert this["missing_months"] == 1
    assert np.isnan([this["forecast"], following["previous_year_visitors"]]).all()
    assert following["forecast"] == 12_000


@given(st.lists(st.integers(20, 35), min_size=1, max_size=4))
def test_a_group_adds_up_to_its_members_whatever_their_origins(lengths):
    members = [outlook([900] * length, key=f"m{n}") for n, length in enumerate(lengths)]
    group = Outlook.total(members)
    lines = sum(pd.concat([member.counts, member.medians]) for member in members)
    quantiles = group.monthly_quantiles()
    np.testing.assert_allclose(quantiles[:, MEDIAN], lines[min(lengths) :])
    assert (np.diff(quantiles) > 0).all()
    *_, last_year = group.years()
    assert last_year["forecast"] == 12_000 * len(members)
    assert sorted(COLUMNS, key=last_year.get) == COLUMNS


def test_capacity_risk_follows_the_forecasts_own_distribution():
    risk = outlook([900] * 45).capacity_risk(np.array([1000, 1128.2, 5000]))
    assert list(risk.probability) == pytest.approx([0.5, 0.1, 0], abs=0.04)
    assert list(risk.expected_excess) == pytest.approx([39.9, 4.7, 0], abs=4)


def test_a_shock_fades_in_even_steps():
    months = pd.period_range("2024-01", periods=6, freq="M")
    assert list(shock_factors(months, months[1], -0.6, 3)) == pytest.approx(
        [1, 0.4, 0.6, 0.8, 1, 1]
    )
