"""Read each trial's past, and fit the models there."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from models.backtest.ensemble import Combination, Ensemble
from models.backtest.jobs import Job, JobResult, Runner
from models.backtest.plan import BacktestPlan, Trial
from models.history.reading import PastReader, PastReading, what_is_read
from models.history.snapshot import History, View
from models.model import Forecast, Model
from models.quantiles import LEVELS

Lineup = Mapping[str, Mapping[str, Model]]  # by model name, then destination
READING = "reading"
READ_TOGETHER = 48  # histories; the filter's arrays then still fit a core's cache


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

    def record(self, result: JobResult, is_live: bool = False) -> None:
        self.seconds += result.seconds
        if result.error is None:
            self.reused_fits += result.is_reused
            self.fits += not result.is_reused
            return
        self.failed_fits += 1
        if is_live:
            self.status, self.reason = "failed", result.error
        elif self.reason is None:
            self.reason = result.error

    def admits(self, model: Any, history: History, is_live: bool) -> bool:
        """Whether the model can be fitted there. Its answer for the live fit goes on record."""
        objection = model.objection(history)
        if is_live:
            self.settings = repr(model)
            if objection:
                self.status, self.reason = "skipped", objection
        return objection is None


class ModelRuns(dict[tuple[str, str], ModelRun]):
    """By destination and model."""

    def __missing__(self, key: tuple[str, str]) -> ModelRun:
        return self.setdefault(key, ModelRun(*key))


def tune(
    runner: Runner, runs: ModelRuns, name: str, wanted: Mapping[History, tuple[Any, History]]
) -> dict[History | None, Any]:
    """For each tuning snapshot, its model with the open settings chosen on the history given."""
    jobs = {
        snapshot: Job(name, model.tune, history)
        for snapshot, (model, history) in wanted.items()
        if model.objection(history) is None
    }
    tuned: dict[History | None, Any] = {}
    for snapshot, result in zip(jobs, runner.run(list(jobs.values())), strict=True):
        runs[snapshot.profile.key, name].record(result)
        if result.error is None:
            tuned[snapshot] = result.value
    return tuned


class Fitting:
    def __init__(
        self, plans: Mapping[str, BacktestPlan], runner: Runner, runs: ModelRuns | None = None
    ) -> None:
        self.plans, self.runner, self.runs = plans, runner, ModelRuns(runs or {})
        self.members: dict[str, Model] = {}
        self.readings: dict[History, PastReading] = {}
        self._views: dict[tuple[History, View], History] = {}
        self._read(trial.history for plan in plans.values() for trial in plan.every_trial)

    def fit(self, lineup: Lineup) -> None:
        """Add these models' forecasts to the trials."""
        wanted: list[tuple[str, Model, Trial]] = []
        for name, models in lineup.items():
            tuned = self._tune(name, models)
            for key, plan in self.plans.items():
                self.members[name] = models[key]
                for trial in plan.every_trial:
                    model = tuned.get(trial.tuning, models[key])
                    if trial.history in self.readings and (trial.is_full or not model.is_costly):
                        seen = self._seen_by(model, trial.history)
                        if self.runs[key, name].admits(model, seen, trial is plan.live):
                            wanted.append((name, model, trial))
        # The longest jobs go first, so that no worker is left alone with one at the end.
        wanted.sort(key=lambda item: not item[1].is_costly)
        calls = [(n, m.forecast, self._seen_by(m, t.history), m.batch_size) for n, m, t in wanted]
        for (name, model, trial), result in zip(wanted, self._run_each(calls), strict=True):
            self._keep(name, model, trial, result)

    def combine(self) -> dict[Trial, Combination]:
        """For the live trials, and for the backtests in which the costly models take part.

        Where those cannot be afforded, the same origins are combined from the other models.
        """
        ensemble = Ensemble(list(self.plans.values()), self.members, self.readings)
        trials = [trial for plan in self.plans.values() for trial in plan.trials]
        is_cheap = not any(member.is_costly for member in self.members.values())
        return {
            t: ensemble.combine(t) for t in trials if t.forecasts and (t.is_on_grid or is_cheap)
        }

    def what_if(self, lineup: Lineup, changed: Sequence[History]) -> dict[str, Combination]:
        """The live forecasts again, from changed snapshots. They are weighted as the real ones."""
        trials = {
            h.profile.key: replace(self.plans[h.profile.key].live, history=h, forecasts={})
            for h in changed
        }
        again = Fitting({key: BacktestPlan([trial]) for key, trial in trials.items()}, self.runner)
        again.fit(lineup)
        ensemble = Ensemble(list(self.plans.values()), self.members, self.readings | again.readings)
        return {key: ensemble.combine(trial) for key, trial in trials.items() if trial.forecasts}

    def _read(self, histories: Iterable[History]) -> None:
        unread = [history for history in dict.fromkeys(histories) if history not in self.readings]
        read = PastReader().read
        results = self._run_each([(READING, read, what_is_read(h), READ_TOGETHER) for h in unread])
        for history, result in zip(unread, results, strict=True):
            if result.error is None:
                self.readings[history] = result.value
            else:
                is_live = history is self.plans[history.profile.key].live.history
                self.runs[history.profile.key, READING].record(result, is_live)

    def _seen_by(self, model: Model, history: History) -> History:
        key = history, model.view
        if key not in self._views:
            self._views[key] = self.readings[history].view(*key)
        return self._views[key]

    def _tune(self, name: str, models: Mapping[str, Model]) -> dict[History | None, Model]:
        wanted = {
            history: models[key]
            for key, plan in self.plans.items()
            if type(models[key]).tune is not Model.tune
            for history in plan.tunings
        }
        self._read(wanted)
        seen = {h: (m, self._seen_by(m, h)) for h, m in wanted.items() if h in self.readings}
        return tune(self.runner, self.runs, name, seen)

    def _run_each(self, calls: Sequence[tuple[str, Any, History, int]]) -> list[JobResult]:
        """A result for each owner, method and history, made in batches of up to the size given."""
        alike: dict[tuple[str, Any, int, bool], list[int]] = defaultdict(list)
        for index, (owner, method, history, size) in enumerate(calls):
            is_done = self.runner.has_done(Job(owner, method, history))
            alike[owner, repr(method), size, is_done].append(index)
        batches = [
            indices[start : start + size]
            for (_, _, size, _), indices in alike.items()
            for start in range(0, len(indices), size)
        ]
        results: dict[int, JobResult] = {}
        while batches:
            jobs = [Job(*calls[batch[0]][:2], [calls[n][2] for n in batch]) for batch in batches]
            singly = []  # so that one history's fault costs only itself
            for batch, result in zip(batches, self.runner.run(jobs), strict=True):
                if result.error and not result.is_final and len(batch) > 1:
                    singly += [[index] for index in batch]
                for index, value in zip(batch, result.value or [None] * len(batch), strict=False):
                    results[index] = replace(
                        result, value=value, seconds=result.seconds / len(batch)
                    )
            batches = singly
        return [results[index] for index in range(len(calls))]

    def _keep(self, name: str, model: Model, trial: Trial, result: JobResult) -> None:
        key, reading = trial.history.profile.key, self.readings[trial.history]
        if result.error is None and _is_whole(result.value, trial.history):
            quantiles = reading.to_counts(result.value.quantiles, model.view)
            trial.forecasts[name] = replace(result.value, quantiles=quantiles)
        elif result.error is None:
            result = replace(result, error="its forecast is incomplete or not finite")
        self.runs[key, name].record(result, trial is self.plans[key].live)


def _is_whole(forecast: Forecast, history: History) -> bool:
    is_shaped = forecast.quantiles.shape == (history.horizon, len(LEVELS))
    return is_shaped and bool(np.isfinite(forecast.quantiles).all())
