"""The structural model and its Gaussian process. Counts are made up."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.statespace.structural import UnobservedComponents

from models.explain.components import explain
from models.forecasters.structural import gaussian_process
from models.forecasters.structural.gaussian_process import Part, Regressors, condition
from models.forecasters.structural.model import Structural
from models.history.calendar_terms import holiday_days
from models.quantiles import MEDIAN
from tests.models.made_up import START, history_of, seasonal_counts


def median(history):
    return Structural().forecast([history])[0].quantiles[:, MEDIAN]


def test_sizes_means_and_variances_are_those_of_statsmodels_kalman_filter(monkeypatch):
    """A walk plus noise plus a regressor, with flat priors and no robustness."""
    monkeypatch.setattr(gaussian_process, "NEWTON_STEPS", 60)
    monkeypatch.setattr(gaussian_process, "OUTLIER_DEVIATIONS", np.inf)
    random, known, steps = np.random.default_rng(0), 120, np.arange(132)
    regressor = random.normal(size=len(steps))
    values = (random.normal(0, 0.3, 132).cumsum() + random.normal(0, 0.5, 132) + 2 * regressor)[
        :known
    ]
    parts = {
        "noise": Part(np.eye(len(steps)), 1, 100),
        "level": Part(np.minimum.outer(steps, steps) + 1.0, 1, 100),
    }
    flat = Regressors(regressor[None], np.array([[100.0]]), np.array([[1.0]]))
    ours = condition(values, np.full((132, 132), 1e4), parts, flat)

    model = UnobservedComponents(
        values, "local level", exog=regressor[:known], mle_regression=False
    )
    theirs = model.fit(disp=False)
    ahead = theirs.get_forecast(12, exog=regressor[known:, None])
    assert list(ours.sizes.values()) == pytest.approx(theirs.params, rel=0.01)
    assert ours.coefficients[0] == pytest.approx(theirs.filtered_state[1, -1], rel=1e-3)
    surprises = np.linalg.solve(ours.factor[:known, :known], values)
    assert ours.factor[known:, :known] @ surprises == pytest.approx(ahead.predicted_mean, abs=0.005)
    assert (ours.factor[known:, known:] ** 2).sum(axis=1) == pytest.approx(
        ahead.var_pred_mean, rel=0.01
    )


@pytest.mark.parametrize(("country", "busier"), [("FR", "2024-03"), ("RS", "2024-05")])
def test_the_forecast_moves_with_the_countrys_easter(country, busier):
    months = pd.period_range(START, periods=156)
    days = holiday_days((country,), months)["easter"]
    assert days[months == busier] > 0
    truth = seasonal_counts(156, noise=0) * np.exp(0.03 * days)
    counts = seasonal_counts(144, noise=0.02) * np.exp(0.03 * days[:144])
    assert median(history_of(counts, country=country))[2:5] == pytest.approx(
        truth[146:149], rel=0.05
    )


def test_a_constant_series_stays_constant():
    assert median(history_of(np.full(60, 500.0)))[:12] == pytest.approx(500, rel=0.035)


@pytest.mark.parametrize("member", ["structural", "seasonal_naive"])
def test_the_components_add_up_and_credit_only_what_the_members_use(member):
    days = holiday_days(("FR",), pd.period_range(START, periods=144))["easter"]
    history = history_of(seasonal_counts(144, noise=0.02) * np.exp(0.03 * days), country="FR")
    parts = pd.DataFrame(explain(history, median(history), {member: np.ones(24)})).pivot(
        index="month", columns="term", values="value"
    )
    assert parts.sum(axis=1).to_numpy() == pytest.approx(median(history))
    assert (parts.calendar["2024-03"] > 0 > parts.calendar["2024-04"]) == (member == "structural")
    assert (parts.signals == 0).all()
