"""A fit that fails, hangs or crashes costs only itself; one that was done is not done again."""

import ctypes
import os
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pytest

from models.backtest.fitting import Fitting
from models.backtest.jobs import Runner
from models.backtest.plan import make_plans
from models.forecasters.seasonal_naive import SeasonalNaive
from models.history.archive import Archive
from models.history.snapshot import Profile
from models.model import Forecast, Model, UnavailableError
from models.quantiles import LEVELS
from tests.models.made_up import seasonal_counts
from tests.models.made_up_archive import versions_of

KEYS = ["bad", "good"]


@dataclass(frozen=True)
class Faulty(Model):
    fault: str = ""

    batch_size = 2

    def forecast(self, snapshot):
        if any(h.profile.key == "bad" and h.origin == pd.Period("2021-12", "M") for h in snapshot):
            if self.fault == "raises":
                raise ValueError("no good")
            if self.fault == "crashes":
                os._exit(1)
            if self.fault == "hangs":
                ctypes.PyDLL(None).sleep(600)  # holding the interpreter's lock
        if self.fault == "unavailable":
            raise UnavailableError("no weights")
        values = [np.nan if (h.profile.key, self.fault) == ("bad", "nan") else -1 for h in snapshot]
        return [Forecast(value * np.tile(LEVELS - 0.5, (24, 1))) for value in values]


def train(lineup, runner, today=date(2022, 1, 15)):
    versions = pd.concat(
        versions_of("visitors", seasonal_counts(130, seed)).assign(destination=key)
        for seed, key in enumerate(KEYS)
    )
    archive = Archive(versions, {key: Profile(key) for key in KEYS}, today)
    fitting = Fitting(make_plans(archive, dict.fromkeys(KEYS, 24), "small"), runner)
    fitting.fit({name: dict.fromkeys(KEYS, model) for name, model in lineup.items()})
    return fitting


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("raises", "ValueError: no good"),
        ("nan", "not finite"),
        ("crashes", "worker died"),
        ("hangs", "took over 1 s"),
    ],
)
def test_a_faulty_fit_costs_only_its_model_and_destination(fault, reason):
    lineup = {"faulty": Faulty(fault=fault), "naive": SeasonalNaive()}
    fitting = train(lineup, Runner(timeout=1 if fault == "hangs" else 60))
    assert {key for key, run in fitting.runs.items() if run.status != "fitted"} == {
        ("bad", "faulty")
    }
    assert reason in fitting.runs["bad", "faulty"].reason
    assert list(fitting.plans["bad"].live.forecasts) == ["naive"]


def test_an_unavailable_model_is_reported_for_every_destination():
    fitting = train({"faulty": Faulty(fault="unavailable")}, Runner())
    assert [run.reason for run in fitting.runs.values()] == ["no weights"] * 2
    assert fitting.combine() == {}


def test_every_models_quantiles_come_out_ordered_and_not_negative():
    fitting = train({"sloppy": Faulty()}, Runner())
    quantiles = fitting.plans["good"].live.forecasts["sloppy"].quantiles
    assert (np.diff(quantiles, prepend=0) >= 0).all()
    assert quantiles.max() > 0


def test_a_rerun_fits_nothing_and_the_next_month_only_its_new_origin():
    first = Runner()
    lineup = {"naive": SeasonalNaive()}
    assert train(lineup, first).runs["good", "naive"].fits == 49
    assert train(lineup, Runner(first.used)).runs["good", "naive"].fits == 0
    assert train(lineup, Runner(first.used), date(2022, 2, 15)).runs["good", "naive"].fits == 1
