"""Gather what training found, as rows of the store's tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from flows.forecasting.planning_rows import PlanningRows, Table
from flows.forecasting.planning_settings import scenarios_of
from models.backtest import forecast_rows
from models.backtest.ensemble import Combination
from models.backtest.fitting import Fitting, Lineup
from models.backtest.plan import Trial
from models.explain.reason_rows import reason_tables
from models.history.archive import Archive
from models.history.snapshot import History
from models.planning.adjustment import Adjusted
from models.planning.backtests import group_backtests, with_known_events
from models.planning.scenarios import run_scenario
from models.planning.shared_error import common_share
from models.planning.totals import Outlook
from models.quantiles import COLUMNS, MEDIAN
from models.text.reading import Reading
from warehouse.quality import gate
from warehouse.settings.schema import Settings
from warehouse.store.database import Store
from warehouse.store.runs import Run
from warehouse.store.training import Outcome, save_results


class Results:
    def __init__(
        self,
        settings: Settings,
        run: Run,
        archive: Archive,
        standings: Mapping[str, gate.Standing],
        turned_away: Iterable[Outcome],
    ) -> None:
        self.settings, self.run, self.standings = settings, run, standings
        self.archive = archive
        self.outcomes = {outcome.destination: outcome for outcome in turned_away}
        self._recent_visitors: dict[str, float] = {}
        self._frames: dict[str, list[pd.DataFrame]] = defaultdict(list)
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def gather(
        self,
        fitting: Fitting,
        lineup: Lineup,
        horizons: Mapping[str, int],
        readings: Mapping[str, Reading],
    ) -> None:
        combinations = fitting.combine()
        self._rows["store.model_runs"] += map(asdict, fitting.runs.values())
        passed: dict[Trial, Combination] = {}
        for key, plan in fitting.plans.items():
            if (combination := combinations.get(plan.live)) is None:
                runs = [run for run in fitting.runs.values() if run.destination == key]
                why = "; ".join(f"{run.model}: {run.reason}" for run in runs)
                self.outcomes[key] = Outcome(key, "refused", f"no model could be fitted ({why})")
            elif self._passes_gate(plan.live.history, combination.quantiles, horizons[key]):
                passed[plan.live] = combination
        self._block_groups({trial.history.profile.key for trial in passed})
        if not passed:
            return
        details = {
            "model_forecasts": forecast_rows.member_table(combinations, list(passed)),
            **reason_tables(passed, readings),
        }
        self._add((f"results.{name}", self._promised(frame)) for name, frame in details.items())
        planning = self._plan(
            passed, horizons, common_share(fitting.plans, combinations, self.run.as_of)
        )
        for scenario in scenarios_of(self.settings):
            refit = partial(fitting.what_if, lineup)
            result = run_scenario(scenario, self.archive, passed, horizons, refit)
            self._add(planning.scenario_tables(scenario.key, result))
        plans = [fitting.plans[key] for key in planning.destinations]
        self._frames["results.backtests"] += [
            with_known_events(forecast_rows.backtest_table(combinations, plans), self.archive),
            *group_backtests(planning.members, fitting.plans, combinations, self.archive),
        ]

    def save(self, store: Store) -> None:
        self._rows["store.outcomes"] = [asdict(outcome) for outcome in self.outcomes.values()]
        save_results(store, self.run, self._tables())

    def _add(self, tables: Iterable[Table]) -> None:
        for name, frame in tables:
            self._frames[name].append(frame)

    def _tables(self) -> Iterator[Table]:
        yield from ((table, pd.DataFrame(rows)) for table, rows in self._rows.items())
        for table, frames in self._frames.items():
            if filled := [frame for frame in frames if len(frame)]:
                yield table, pd.concat(filled)

    def _passes_gate(self, history: History, quantiles: np.ndarray, promised: int) -> bool:
        """The gate judges the models' forecast. An event is a person's own decision."""
        key, quantiles = history.profile.key, quantiles[:promised]
        medians = pd.Series(quantiles[:, MEDIAN], history.future[: len(quantiles)])
        counts = pd.Series(history.visitors, history.months[: len(history.visitors)])
        self._recent_visitors[key] = gate.recent_visitors(counts)
        fault = gate.fault(key, quantiles, promised, medians, counts, self.standings.get(key))
        check = {"tool": "gate", "check_name": "fit_to_publish", "subject": "forecast"}
        self._rows["store.checks"].append(
            check | {"destination": key, "is_passed": not fault, "detail": fault}
        )
        if fault:
            self.outcomes[key] = Outcome(key, "held", fault)
        return not fault

    def _block_groups(self, renewed: set[str]) -> None:
        for key, members in self.settings.group_members.items():
            if absent := [member for member in members if member not in renewed]:
                reason = f"its members lack a new forecast: {', '.join(absent)}"
                self.outcomes[key] = Outcome(key, "blocked", reason)

    def _plan(
        self, passed: Mapping[Trial, Combination], horizons: Mapping[str, int], share: float
    ) -> PlanningRows:
        forecasts = {}
        for trial, combination in passed.items():
            key = trial.history.profile.key
            promised = combination.quantiles[: horizons[key]]
            forecasts[key] = Adjusted.on(self.archive, key, trial.as_of, promised)
        planning = PlanningRows(self.settings, self.archive, forecasts, share)
        for key, outlook in planning.outlooks.items():
            months = planning.months(key)
            self.outcomes[key] = outcome = self._outcome(key, outlook, months)
            if outcome.forecast_run_id == self.run.run_id:
                self._frames["store.forecasts"].append(months)
        earlier = [last.origin for key, last in self.standings.items() if key in planning.outlooks]
        self._add(planning.tables(earlier))
        return planning

    def _outcome(self, key: str, outlook: Outlook, months: pd.DataFrame) -> Outcome:
        """A rerun in the same month that changes nothing points to the rows already published."""
        stamp = f"{self.run.as_of:%Y-%m} {outlook.origin}".encode()
        digest = sha256(
            stamp + months[["model_forecast", *COLUMNS]].to_numpy().tobytes()
        ).hexdigest()
        last = self.standings.get(key)
        is_repeat = last is not None and last.forecast_hash == digest
        return Outcome(
            key,
            "forecast",
            origin=outlook.origin.start_time.date(),
            last_month=outlook.end.start_time.date(),
            counted_months=int(outlook.counts.count()),
            recent_visitors=self._recent_visitors.get(key),
            forecast_hash=digest,
            forecast_run_id=last.forecast_run_id if last and is_repeat else self.run.run_id,
            previous_run_id=last.run_id if last else None,
        )

    def _promised(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Models may have looked further ahead."""
        if "month" not in frame or frame.empty:
            return frame
        return frame[~(frame.month > self.settings.last_month(self.run.as_of).start_time)]
