"""Before any model is fitted, turn each snapshot's forum titles into signals and keywords."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.backtest.fitting import ModelRuns, tune
from models.backtest.jobs import Job, Runner
from models.backtest.plan import BacktestPlan
from models.history.features import SignalKind
from models.history.snapshot import History
from models.text.reading import ForumReader, Reading

READER = "forum_text"


class ForumResults(NamedTuple):
    plans: dict[str, BacktestPlan]  # with signals in place of the titles
    readings: dict[str, Reading]  # the live ones, by destination
    runs: ModelRuns


def read_forums(
    plans: Mapping[str, BacktestPlan], readers: Mapping[str, ForumReader], runner: Runner
) -> ForumResults:
    runs, jobs = ModelRuns(), []
    with_titles = {key: plan for key, plan in plans.items() if plan.live.history.titles}
    tunings = {h: (readers[key], h) for key, plan in with_titles.items() for h in plan.tunings}
    tuned = tune(runner, runs, READER, tunings)
    for key, plan in with_titles.items():
        wanted = {trial.history: trial.tuning for trial in plan.every_trial if trial.is_full}
        for history, tuning in ({h: h for h in plan.tunings} | wanted).items():
            reader = tuned.get(tuning, readers[key])
            if runs[key, READER].admits(reader, history, history is plan.live.history):
                jobs.append(Job(READER, reader.read, history))

    readings: dict[str, dict[History, Reading]] = {key: {} for key in plans}
    live = {}
    for job, result in zip(jobs, runner.run(jobs), strict=True):
        [history] = job.histories
        key = history.profile.key
        runs[key, READER].record(result, is_live := history is plans[key].live.history)
        if result.error is None:
            readings[key][history] = result.value
        if result.error is None and is_live:
            live[key] = result.value
            if result.value.skipped:
                runs[key, READER].reason = f"the text CNN was skipped: {result.value.skipped}"
    informed = {
        key: p.with_histories(partial(_informed, readings[key])) for key, p in plans.items()
    }
    return ForumResults(informed, live, runs)


def _informed(readings: Mapping[History, Reading], history: History) -> History:
    # Between readings, the last one stands: it was made from an earlier date's titles.
    earlier = [read for read in readings if read is history or read.origin < history.origin]
    latest = max(earlier, key=lambda read: read.origin, default=None)
    signals = _eligible_signals(history, readings[latest].candidates if latest else ())
    if latest and (upturn := readings[latest].upturn) is not None:
        signals[SignalKind.TEXT.value] = (
            pd.Series(upturn, latest.months).reindex(history.months).to_numpy()
        )
    return replace(history, signals=signals, titles={})


def _eligible_signals(history: History, candidates: tuple[str, ...]) -> dict[str, np.ndarray]:
    """A discovered keyword may be used only where the titles of the time would propose it."""
    if history.profile.keywords is None:
        return dict(history.signals)
    eligible = set(map(SignalKind.TRENDS.signal, (*history.profile.keywords, *candidates)))
    return {
        name: values
        for name, values in history.signals.items()
        if name in eligible or SignalKind.of(name) is not SignalKind.TRENDS
    }
