"""Weights, widths and the second opinion, on made-up counts and members that know them."""

from dataclasses import dataclass

import numpy as np
import pytest

from models.backtest.forecast_rows import backtest_table
from models.backtest.plan import FULLY_BACKTESTED, make_plans
from models.model import Forecast, Model
from models.quantiles import MEDIAN, NORMAL_SCORES
from tests.models.made_up import seasonal_counts
from tests.models.made_up_archive import versions_of
from tests.models.published import CHEAP, Published, archive_of, fitted

NOISE, KNOWN = 0.04, 96
COUNTS = seasonal_counts(KNOWN, noise=NOISE)


@dataclass(frozen=True)
class Oracle(Model):
    """Knows how the counts were made, give or take a bias, an error and the width of its range."""

    bias: float = 1
    width: float = 1
    seed: int | None = None

    def forecast(self, snapshot):
        forecasts = []
        for history in snapshot:
            truth = seasonal_counts(len(history.visitors) + history.horizon, noise=0)
            if self.seed is not None:
                truth *= seasonal_counts(len(truth), self.seed) / truth
            median = self.bias * truth[-history.horizon :, None]
            forecasts.append(Forecast(median * np.exp(NOISE * self.width * NORMAL_SCORES)))
        return forecasts


@dataclass(frozen=True)
class Favourite(Oracle):
    prior_weight = 1.0


@dataclass(frozen=True)
class Cheap(Oracle):
    is_costly = False


def test_one_destination_is_enough_for_a_member_that_is_clearly_best():
    lineup = {"best": Oracle(), "low": Favourite(bias=0.8), "high": Oracle(bias=1.2)}
    weights = Published(COUNTS, lineup=lineup).combination.weights
    assert weights["best"].min() > 0.8


def test_luck_alone_moves_little():
    lineup = {"favourite": Favourite(seed=50)} | {
        f"rival_{n}": Oracle(seed=n + 51) for n in range(8)
    }
    shares = [
        Published(seasonal_counts(KNOWN, seed), lineup=lineup)
        .combination.weights["favourite"]
        .min()
        for seed in range(5)
    ]
    assert min(shares) > 0.75  # from 0.93


@pytest.mark.parametrize(
    ("width", "low", "high"), [(0.1, 0.6, 1.3), (1, 0.85, 1.15), (10, 0.7, 1.7)]
)
def test_one_destination_is_enough_to_mend_a_range_of_the_wrong_width(width, low, high):
    months = Published(COUNTS, lineup={"only": Cheap(width=width)}).months
    assert low < np.log(months.q90 / months.q50).mean() / (NOISE * NORMAL_SCORES[-2]) < high


@pytest.mark.parametrize("bias", [0, 0.3, 4, 1000])
def test_no_member_carries_the_year_off(bias):
    @dataclass(frozen=True)
    class Wild(Favourite):
        def forecast(self, snapshot):
            is_live = [len(history.visitors) == KNOWN for history in snapshot]
            return [
                Oracle(bias=bias if live else 1).forecast([h])[0]
                for h, live in zip(snapshot, is_live, strict=True)
            ]

    published = Published(COUNTS, lineup=CHEAP | {"wild": Wild()})
    assert published.years[0] == pytest.approx(Published(COUNTS).years[0], rel=0.15)
    assert published.notes["second_opinion"].note.startswith("wild forecast far")
    assert published.notes["second_opinion"].needs_attention


def test_a_members_weight_fades_beyond_the_horizon_that_it_was_tested_at():
    weights = Published(
        COUNTS, lineup=CHEAP | {"short": Favourite()}, horizon=60
    ).combination.weights
    assert weights["short"][-1] < weights["short"][23] / 3


def test_a_backtest_of_the_ensemble_is_what_was_published_that_day():
    sites = {f"site_{n}": seasonal_counts(KNOWN, n) for n in range(14)}
    lineup = {"state_space": CHEAP["state_space"], "costly": Oracle(bias=1.02)}
    fitting = fitted(archive_of(sites), lineup, keeps_backtests=True)
    combinations = fitting.combine()
    table = backtest_table(combinations, list(fitting.plans.values()))
    origins = table.groupby("model").origin.unique()
    assert list(origins["ensemble"]) == list(origins["costly"])
    for back in (-4, -24):
        trials = {key: plan.trials[back - 1] for key, plan in fitting.plans.items()}
        replay = fitted(archive_of(sites, today=trials["site_0"].as_of), lineup)
        published = replay.combine()
        for key, trial in trials.items():
            assert combinations[trial].quantiles == pytest.approx(
                published[replay.plans[key].live].quantiles
            )


def test_a_large_panel_backtests_costly_models_on_a_bounded_sample():
    sites = {f"site_{n}": np.ones(30) for n in range(FULLY_BACKTESTED + 1)}
    plans = make_plans(archive_of(sites), dict.fromkeys(sites, 24), "full").values()
    assert sum(any(trial.is_full for trial in plan.trials[:-1]) for plan in plans) == 12
    assert all(plan.live.is_full for plan in plans)


def test_a_late_count_is_informed_by_a_neighbour_that_reports_sooner():
    errors = np.zeros(2)
    for seed in range(3):
        economy = np.exp(np.random.default_rng(seed).normal(0, 0.04, KNOWN + 5).cumsum())
        late, prompt = (
            economy * seasonal_counts(KNOWN + 5, seed + n, noise=0.01) for n in (10, 20)
        )
        for index, others in enumerate(({"prompt": prompt}, {})):
            medians = Published(late[:KNOWN], others).combination.quantiles[:5, MEDIAN]
            errors[index] += np.abs(medians / late[KNOWN:] - 1).sum()
    assert errors[0] < 0.6 * errors[1]


def test_a_planned_cut_in_a_signal_is_a_known_cause():
    seats = 5000 * np.exp(np.random.default_rng(0).normal(0, 0.15, KNOWN + 24))
    seats[KNOWN:] *= 0.1
    signal = versions_of("signal:seats", seats, lag=-24)
    published = Published(COUNTS * seats[:KNOWN] / 5000, signals=[signal])
    assert published.years[0] < 0.5 * COUNTS[-12:].sum()
    assert "second_opinion" not in published.notes
