"""Fit models at every trial of every plan."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

import numpy as np

from models.backtest.ensemble import Combination, combine
from models.backtest.jobs import Job, JobResult, Runner
from models.backtest.plan import BacktestPlan, Trial
from models.history.disruptions import shut_months
from models.history.snapshot import History
from models.model import Forecast, Model
from models.quantiles import LEVELS, tidy

Lineup = Mapping[str, Mapping[str, Model]]  # by model name, then destination


@dataclass
class ModelRun:
    """How one model fared for one destination."""

    destination: str
    model: str
    status: Literal["fitted", "skipped", "failed"] = "fitted"  # of the live fit
    reason: str | None = None
    settings: str = ""
    fits: int = 0
    reused_fits: int = 0
    failed_fits: int = 0
    seconds: float = 0

    def record(self, outcome: JobResult, is_live: bool = False, share: float = 1) -> None:
        self.seconds += outcome.seconds * share
        if outcome.error is None:
            self.reused_fits += outcome.is_reused
            self.fits += not outcome.is_reused
            return
        self.failed_fits += 1
        if is_live:
            self.status, self.reason = "failed", outcome.error
        elif self.reason is None:
            self.reason = outcome.error


class Fitting:
    def __init__(self, plans: Mapping[str, BacktestPlan], runner: Runner) -> None:
        self.plans = plans
        self.runner = runner
        self.runs: dict[tuple[str, str], ModelRun] = {}
        self.priors: dict[str, float] = {}

    def fit(self, lineup: Lineup) -> None:
        """Add these models' forecasts to the trials."""
        tuned = self.tune(lineup)
        batches: dict[tuple[str, Model, date, bool], list[Trial]] = defaultdict(list)
        for name, models in lineup.items():
            for key, plan in self.plans.items():
                self.priors[name] = models[key].prior_weight
                for trial in plan.costly if models[key].is_costly else plan.trials:
                    model = tuned.get((name, plan.tuning_for(trial)), models[key])
                    if self.admits(name, model, trial.history):
                        is_done = self.runner.has_done(Job(name, model.forecast, trial.history))
                        batches[name, model, trial.as_of, is_done].append(trial)
        self._forecast(
            [
                (name, model, trials[start : start + model.batch_size])
                for (name, model, *_), trials in batches.items()
                for start in range(0, len(trials), model.batch_size)
            ]
        )

    def combine(self) -> dict[Trial, Combination]:
        return combine(list(self.plans.values()), self.priors)

    def what_if(self, lineup: Lineup, changed: Sequence[History]) -> dict[str, Combination]:
        """The live forecasts again, from changed snapshots. They are weighted as the real ones."""
        plans = {}
        for history in changed:
            plan = self.plans[history.profile.key]
            trials = [Trial(plan.live.as_of, history, {})]
            plans[history.profile.key] = replace(plan, trials=trials, costly=trials)
        Fitting(plans, self.runner).fit(lineup)
        whole = [
            replace(s, trials=[*s.costly[:-1], plans.get(key, s).live])
            for key, s in self.plans.items()
        ]
        combinations = combine(whole, self.priors)
        return {key: combinations[s.live] for key, s in plans.items() if s.live.forecasts}

    def tune(self, lineup: Mapping[str, Mapping[str, Any]]) -> dict[tuple[str, Any], Any]:
        """Each model with its open settings chosen, by name and tuning snapshot."""
        jobs = [
            Job(name, model.tune, history)
            for name, models in lineup.items()
            for key, model in models.items()
            if key in self.plans and type(model).tune is not Model.tune
            for history in self.plans[key].tunings
            if model.objection(history) is None
        ]
        tuned = {}
        for job, outcome in zip(jobs, self.runner.run(jobs), strict=True):
            [history] = job.histories
            self.run_of(job.owner, history).record(outcome)
            if outcome.error is None:
                tuned[job.owner, history] = outcome.value
        return tuned

    def admits(self, name: str, model: Any, history: History) -> bool:
        """Whether the model can be fitted there. Its answer for the live fit goes on record."""
        objection = model.objection(history)
        if self.is_live(history):
            run = self.run_of(name, history)
            run.settings = repr(model)
            if objection:
                run.status, run.reason = "skipped", objection
        return objection is None

    def is_live(self, history: History) -> bool:
        return history is self.plans[history.profile.key].live.history

    def run_of(self, name: str, history: History) -> ModelRun:
        key = history.profile.key
        if (key, name) not in self.runs:
            self.runs[key, name] = ModelRun(key, name)
        return self.runs[key, name]

    def _forecast(self, batches: list[tuple[str, Model, list[Trial]]]) -> None:
        # The longest jobs go first, so that no worker is left alone with one at the end.
        batches.sort(key=lambda batch: (not batch[1].is_costly, -len(batch[2])))
        jobs = [Job(name, m.forecast, [t.history for t in trials]) for name, m, trials in batches]
        singly = []
        for (name, model, trials), outcome in zip(batches, self.runner.run(jobs), strict=True):
            if outcome.error and not outcome.is_final and len(trials) > 1:
                singly += [(name, model, [trial]) for trial in trials]
                continue
            for trial, forecast in zip(trials, outcome.value or [None] * len(trials), strict=True):
                checked = outcome
                if forecast is not None and _is_whole(forecast, trial.history):
                    quantiles = tidy(forecast.quantiles) * ~shut_months(trial.history)[:, None]
                    trial.forecasts[name] = replace(forecast, quantiles=quantiles)
                elif forecast is not None:
                    checked = replace(outcome, error="its forecast is incomplete or not finite")
                self.run_of(name, trial.history).record(
                    checked, self.is_live(trial.history), 1 / len(trials)
                )
        if singly:
            self._forecast(singly)


def _is_whole(forecast: Forecast, history: History) -> bool:
    is_shaped = forecast.quantiles.shape == (history.horizon, len(LEVELS))
    return is_shaped and bool(np.isfinite(forecast.quantiles).all())
