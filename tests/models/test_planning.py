"""Totals, paths and shared errors, on made-up forecasts."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.backtest.ensemble import Combination
from models.backtest.plan import make_plans
from models.history.archive import Archive
from models.history.snapshot import Profile
from models.planning import rows
from models.planning.adjustment import Adjusted
from models.planning.shared_error import PRIOR_SHARE, common_share
from models.planning.totals import Outlook, PeriodOfYear
from models.quantiles import COLUMNS, LEVELS, MEDIAN, normal_quantiles
from tests.models.made_up import history_of
from tests.models.made_up_archive import versions_of

YEAR, FISCAL, SUMMER = PeriodOfYear(), PeriodOfYear(4, 12), PeriodOfYear(6, 3)


def usual(horizon):
    return normal_quantiles(np.full(horizon, 1000.0), np.full(horizon, 100.0))


def outlook(counts, key="a", through=48, forecast=usual, share=0.25):
    """Months from 2012-01: the counts, then a forecast of 1000 give or take 100."""
    horizon = through - len(counts)
    return Adjusted.of(history_of(counts, horizon, key=key), [], forecast(horizon)).outlook(share)


def test_a_year_is_its_counts_plus_its_forecasts_with_an_interval_of_its_own():
    this, following = outlook([900] * 30).totals(YEAR, 2015)
    assert (this["year"], this["counted_months"], this["forecast"]) == (2014, 6, 6 * 900 + 6000)
    assert this["previous_year_visitors"] == 12 * 900
    assert following["previous_year_visitors"] == this["forecast"]
    summed_bounds, if_independent = 12 * 256, 12**0.5 * 256
    assert 1.3 * if_independent < following["q90"] - following["q10"] < 0.95 * summed_bounds


def test_a_period_is_labelled_by_its_start_and_listed_until_it_is_counted():
    february = outlook([900] * 26)
    ending, starting = february.totals(FISCAL, 2014, base_year=2012)
    assert (ending["year"], ending["forecast"]) == (2013, 11 * 900 + 1000)
    assert (starting["first_month"], starting["last_month"]) == (date(2014, 4, 1), date(2015, 3, 1))
    assert starting["base_year_visitors"] == 12 * 900
    assert [(t["year"], t["forecast"]) for t in outlook([900] * 32).totals(SUMMER, 2015)] == [
        (2015, 3000)
    ]


def test_the_chance_of_a_target_agrees_with_the_range():
    future = outlook([900] * 36)
    [plain] = future.totals(YEAR, 2015)
    assert np.isnan(plain["target_probability"])
    for column, chance in (("q10", 0.9), ("q80", 0.2)):
        [total] = future.totals(YEAR, 2015, {2015: plain[column]})
        assert total["target_probability"] == pytest.approx(chance, abs=0.003)


def test_a_year_with_an_unreported_month_has_no_total():
    this, following = outlook([900] * 26 + [np.nan] + [900] * 3).totals(YEAR, 2015)
    assert this["missing_months"] == 1
    assert np.isnan([this["forecast"], following["previous_year_visitors"]]).all()
    assert following["forecast"] == 12_000


@given(st.lists(st.integers(20, 35), min_size=1, max_size=4))
def test_a_group_adds_up_to_its_members_whatever_their_origins(lengths):
    members = [outlook([900] * length, key=f"m{n}") for n, length in enumerate(lengths)]
    group = Outlook.total(members)
    quantiles = group.monthly_quantiles()
    np.testing.assert_allclose(quantiles[:, MEDIAN], sum(m.line for m in members)[min(lengths) :])
    assert (np.diff(quantiles) > 0).all()
    *_, last_year = group.totals(YEAR, 2015)
    assert last_year["forecast"] == 12_000 * len(members)
    assert sorted(COLUMNS, key=last_year.get) == COLUMNS


def test_a_member_that_began_reporting_late_is_not_growth():
    old = outlook([1000] * 36)
    late = Outlook(old.start + 31, old.line[31:], old.paths, old.start + 31)
    [total] = Outlook.total([old, late]).totals(YEAR, 2015, base_year=2013)
    assert total["forecast"] == 24_000
    assert np.isnan([total["previous_year_visitors"], total["base_year_visitors"]]).all()


def test_a_group_of_volatile_members_has_the_range_of_its_own_paths():
    def skewed(horizon):
        return 1000 * np.exp(normal_quantiles(np.zeros(horizon), np.full(horizon, 0.5)))

    group = Outlook.total([outlook([900] * 36, f"m{n}", forecast=skewed) for n in range(20)])
    [total] = group.totals(YEAR, 2015)
    assert (group.paths.sum(axis=1) > total["q90"]).mean() == pytest.approx(0.1, abs=0.002)
    assert (group.paths.sum(axis=1) < total["q10"]).mean() == pytest.approx(0.1, abs=0.002)


def test_each_month_of_the_paths_has_the_forecasts_quantiles():
    drawn = np.quantile(outlook([900] * 45).paths, LEVELS, axis=0).T
    np.testing.assert_allclose(drawn, usual(3), atol=1.5)


def test_a_large_project_keeps_fewer_paths(monkeypatch):
    monkeypatch.setattr(rows, "MOST_PATH_VALUES", 2400)
    whole = outlook([900] * 45)
    [table] = rows.path_rows({"a": whole}, YEAR.ordinals(2015)[0])
    np.testing.assert_array_equal(np.stack(table.visitors)[-3:].T, whole.paths[:200])
    assert set(table.visitors[0]) == {900}


def test_capacity_risk_follows_the_forecasts_own_distribution():
    risk = outlook([900] * 45).capacity_risk(np.array([1000, 1128.2, 5000]))
    assert list(risk.probability) == pytest.approx([0.5, 0.1, 0], abs=0.01)
    assert list(risk.expected_excess) == pytest.approx([39.9, 4.7, 0], abs=1)


def measured_share(errors, as_of):
    """Of a forecast of 1000 for series that are 1000 plus these errors, from 2012 through 2015."""
    counts = {f"m{n}": 1000 + 100 * row for n, row in enumerate(errors)}
    versions = pd.concat(
        versions_of("visitors", c).assign(destination=k) for k, c in counts.items()
    )
    archive = Archive(versions, {key: Profile(key) for key in counts}, date(2016, 1, 15))
    plans = make_plans(archive, dict.fromkeys(counts, 24), "full")
    trials = [trial for plan in plans.values() for trial in plan.trials]
    return common_share(plans, dict.fromkeys(trials, Combination(usual(24), {}, None, {})), as_of)


def test_the_shared_error_is_measured_shrunk_and_not_known_early():
    own, shared = np.split(np.random.default_rng(0).standard_normal((9, 48)), [8])
    today, first_backtest = date(2016, 1, 15), date(2014, 1, 31)
    assert measured_share(own, today) == pytest.approx(PRIOR_SHARE / 2, abs=0.04)
    assert 0.5 < measured_share(shared + own / 10, today) < 0.9
    assert measured_share(shared + own / 10, first_backtest) == PRIOR_SHARE
    assert measured_share(own[:1], today) == PRIOR_SHARE
