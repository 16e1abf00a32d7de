"""Before any model is fitted, turn each snapshot's forum titles into signals and keywords."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from models.backtest.fitting import Fitting
from models.backtest.jobs import Job
from models.backtest.plan import BacktestPlan
from models.history.snapshot import History
from models.text.reading import ForumReader, Reading

READER = "forum_text"


def read_forums(fitting: Fitting, readers: Mapping[str, ForumReader]) -> dict[str, Reading]:
    """Replace every snapshot's titles by what they yield, and return the live readings."""
    readers = {key: r for key, r in readers.items() if fitting.plans[key].live.history.titles}
    tuned = fitting.tune({READER: readers})
    jobs = []
    for key, reader in readers.items():
        plan = fitting.plans[key]
        wanted = {t.history: plan.tuning_for(t) for t in plan.costly}
        for history, tuning in (wanted | {h: h for h in plan.tunings}).items():
            chosen = tuned.get((READER, tuning), reader)
            if fitting.admits(READER, chosen, history):
                jobs.append(Job(READER, chosen.read, history))

    readings: dict[str, dict[History, Reading]] = {key: {} for key in fitting.plans}
    for job, outcome in zip(jobs, fitting.runner.run(jobs), strict=True):
        [history] = job.histories
        run = fitting.run_of(READER, history)
        run.record(outcome, fitting.is_live(history))
        if outcome.error is None:
            readings[history.profile.key][history] = outcome.value
            if fitting.is_live(history) and outcome.value.skipped:
                run.reason = f"the text CNN was skipped: {outcome.value.skipped}"

    live = {}
    for key, plan in fitting.plans.items():
        if plan.live.history in readings[key]:
            live[key] = readings[key][plan.live.history]
        _apply(plan, readings[key])
    return live


def _apply(plan: BacktestPlan, readings: Mapping[History, Reading]) -> None:
    def informed(history: History) -> History:
        # Between readings, the last one stands: it was made from an earlier date's titles.
        earlier = [read for read in readings if read is history or read.origin < history.origin]
        latest = max(earlier, key=lambda read: read.origin, default=None)
        candidates = readings[latest].candidates if latest else ()
        signals = _eligible_signals(history, candidates)
        if latest and (upturn := readings[latest].upturn) is not None:
            signals["text"] = pd.Series(upturn, latest.months).reindex(history.months).to_numpy()
        return replace(history, signals=signals, titles={})

    plan.replace_histories(informed)


def _eligible_signals(history: History, candidates: tuple[str, ...]) -> dict:
    """A discovered keyword may be used only where the titles of the time would propose it."""
    if history.profile.keywords is None:
        return dict(history.signals)
    eligible = {f"trends:{keyword}" for keyword in (*history.profile.keywords, *candidates)}
    return {
        name: values
        for name, values in history.signals.items()
        if name in eligible or not name.startswith("trends:")
    }
