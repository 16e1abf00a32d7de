"""The published forecast of made-up counts, with every job run in this process."""

from functools import partial

import numpy as np
import pandas as pd
from joblib import parallel_config

from models.backtest.fitting import Fitting
from models.backtest.jobs import Runner
from models.backtest.plan import make_plans
from models.explain.notes import notes_on
from models.history.archive import Archive
from models.history.snapshot import Profile
from models.quantiles import COLUMNS
from models.registry import FAST, MODELS
from tests.models.made_up import START
from tests.models.made_up_archive import versions_of

CHEAP = {name: MODELS[name]() for name in FAST if not MODELS[name].is_costly}


def archive_of(sites, signals=(), today=None, **profile):
    """`sites` maps keys to counts from START on. The profile is that of the first."""
    versions = [versions_of("visitors", v).assign(destination=key) for key, v in sites.items()]
    first = next(iter(sites))
    profiles = {key: Profile(key, **profile if key == first else {}) for key in sites}
    today = today or (START + max(map(len, sites.values()))).end_time.date()
    return Archive(pd.concat([*versions, *signals]), profiles, today)


def fitted(archive, lineup=CHEAP, horizon=24, keeps_backtests=False):
    plans = make_plans(archive, dict.fromkeys(archive.profiles, horizon), "full", keeps_backtests)
    fitting = Fitting(plans, Runner(backend=partial(parallel_config, "sequential")))
    fitting.fit({name: dict.fromkeys(plans, model) for name, model in lineup.items()})
    return fitting


class Published:
    """Of the first site."""

    def __init__(self, counts, others=None, lineup=CHEAP, horizon=24, signals=(), **profile):
        archive = archive_of({"made_up": counts, **(others or {})}, signals, **profile)
        fitting = fitted(archive, lineup, horizon)
        live = fitting.plans["made_up"].live
        assert not any(run.failed_fits for run in fitting.runs.values())
        self.history, self.combination = live.history, fitting.combine()[live]
        self.months = pd.DataFrame(self.combination.quantiles, live.history.future, COLUMNS)
        self.years = self.months.q50.groupby(np.arange(len(self.months)) // 12).sum().to_numpy()
        self.episodes = self.combination.reading.episodes
        self.notes = {note.kind: note for note in notes_on(self.history, self.combination)}
