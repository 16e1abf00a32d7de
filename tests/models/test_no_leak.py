"""Changing anything that was not known on a date leaves that date's forecasts identical."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from flows.demo.simulator import THEMES
from models.backtest.fitting import Fitting
from models.backtest.forum_signals import read_forums
from models.backtest.jobs import Runner
from models.backtest.plan import make_plans
from models.history.archive import Archive
from models.history.snapshot import Profile
from models.model import Forecast, Model
from models.quantiles import LEVELS
from models.registry import MODELS
from models.text.reading import ForumReader
from tests.models.made_up import seasonal_counts
from tests.models.made_up_archive import versions_of

MONTHS = 96
LAG = 2
TODAY = date(2020, 1, 15)
JUDGED = date(2019, 3, 31)  # when the count of December 2018 arrived, so every model is backtested
# Chronos computes in single precision, and its last digit depends on the size of its batch.
ROUNDING = {"chronos": 1e-5, "ensemble": 1e-5}


@dataclass(frozen=True)
class Leaky(Model):
    """Scaled once, on all the data: the usual way in which the future gets in."""

    mean: float = 0

    def forecast(self, snapshot):
        return [Forecast(np.full((h.horizon, len(LEVELS)), self.mean)) for h in snapshot]


def world(is_future_changed):
    random = np.random.default_rng(0)
    demand = seasonal_counts(MONTHS + 6)
    features = {
        "visitors": (demand[:MONTHS], LAG),
        "trends:given": (demand[:MONTHS] * random.uniform(0.9, 1.1, MONTHS) / 200, 0),
        "trends:Madeup zeppelin": (demand[:MONTHS] / 200, 0),  # no title proposes it yet
        "cases": (random.uniform(0, 100, MONTHS), 1),
        "signal:seats": (demand * 2, -6),
    }
    versions = pd.concat(
        [versions_of(name, *details) for name, details in features.items()], ignore_index=True
    )
    titles = versions_of("title", np.zeros(MONTHS)).drop(columns=["feature", "value", "is_closed"])
    titles = titles.loc[titles.index.repeat(20)]
    themes = [words.split() for words in THEMES.values()]
    titles["title"] = [" ".join(random.choice(themes[n % 5], 3)) for n in range(len(titles))]
    closed = ()
    if is_future_changed:
        day_after = pd.Timestamp(JUDGED) + pd.Timedelta(days=1)
        is_later = versions.known_from >= day_after
        revisions = versions[~is_later].assign(known_from=day_after)
        versions.loc[~is_later, "known_until"] = day_after
        newcomer = versions_of("signal:new", demand[:MONTHS]).assign(known_from=day_after)
        versions = pd.concat([versions, revisions, newcomer], ignore_index=True)
        is_later = versions.known_from >= day_after
        versions.loc[is_later, "value"] *= random.uniform(0.3, 2, is_later.sum())
        titles.loc[(titles.known_from >= day_after).to_numpy(), "title"] = "zeppelin ride"
        closed = (pd.Period("2019-08", "M"),)
    profile = Profile("made_up", "Madeup", "FR", keywords=("given",), closed=closed)
    return Archive(versions, {"made_up": profile}, TODAY, titles)


def forecasts_of_the_day(archive, lineup):
    plans, runner = make_plans(archive, {"made_up": 24}, "small"), Runner()
    fitting = Fitting(
        read_forums(plans, {"made_up": ForumReader(budget="small")}, runner).plans, runner
    )
    fitting.fit({name: {"made_up": model} for name, model in lineup.items()})
    [(trial, combination)] = [item for item in fitting.combine().items() if item[0].as_of == JUDGED]
    assert "trends:Madeup zeppelin" not in trial.history.signals
    return {name: f.quantiles for name, f in (trial.forecasts | {"ensemble": combination}).items()}


def leaks(make_lineup):
    archives = world(False), world(True)
    before, after = (forecasts_of_the_day(archive, make_lineup(archive)) for archive in archives)
    return {
        name: not np.allclose(before[name], after[name], rtol=ROUNDING.get(name, 0), atol=0)
        for name in before | after
    }


def test_no_registered_model_sees_the_future():
    found = leaks(lambda _: {name: kind(budget="small") for name, kind in MODELS.items()})
    assert not any(found.values()), found
    assert set(found) == {*MODELS, "ensemble"}


def test_a_leaky_model_is_caught():
    def lineup(archive):
        return {"leaky": Leaky(mean=archive.snapshot("made_up", TODAY, 0).visitors.mean())}

    assert leaks(lineup) == {"leaky": True, "ensemble": True}
