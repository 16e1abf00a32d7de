"""Gather what training found, as rows of the store's tables."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from flows.forecasting.eligibility import Outcome, forecast_outcome, gate_fault
from flows.forecasting.scenarios import scenario_tables
from models.backtest import forecast_rows
from models.backtest.ensemble import Combination
from models.backtest.fitting import Fitting, Lineup
from models.backtest.plan import Trial
from models.explain.reason_rows import reason_tables
from models.planning.totals import Outlook
from models.quantiles import COLUMNS, MEDIAN
from models.text.reading import Reading
from warehouse.quality.gate import Standing
from warehouse.settings.schema import Settings
from warehouse.store.database import Store, append, transaction
from warehouse.store.runs import Run


class Results:
    def __init__(self, settings: Settings, run: Run, standings: Mapping[str, Standing]) -> None:
        self.settings, self.run, self.standings = settings, run, standings
        self.outcomes: dict[str, Outcome] = {}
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
        grouped = {key for group in self.settings.groups.values() for key in group.members}
        passed: dict[Trial, Combination] = {}
        members = {}
        for key, plan in fitting.plans.items():
            if (combination := combinations.get(plan.live)) is None:
                runs = [run for run in fitting.runs.values() if run.destination == key]
                why = "; ".join(f"{run.model}: {run.reason}" for run in runs)
                self.outcomes[key] = Outcome(key, "refused", f"no model could be fitted ({why})")
            elif outlook := self._pass_gate(plan.live, combination, horizons[key]):
                passed[plan.live] = combination
                if key in grouped:
                    members[key] = outlook
        self._add_groups(members)
        if not passed:
            return
        plans = [fitting.plans[trial.history.profile.key] for trial in passed]
        details = {
            "model_forecasts": forecast_rows.member_table(combinations, list(passed)),
            "scenario_forecasts": scenario_tables(self.settings, fitting, lineup, passed),
            **reason_tables(passed, readings),
        }
        for name, frame in details.items():
            self._frames[f"results.{name}"].append(self._promised(frame))
        self._frames["results.backtests"].append(forecast_rows.backtest_table(combinations, plans))

    def save(self, store: Store) -> None:
        self._rows["store.outcomes"] = [asdict(outcome) for outcome in self.outcomes.values()]
        results = store.execute(
            "select 'results.' || table_name from duckdb_tables() where schema_name = 'results'"
        ).fetchall()
        kept = ["store.outcomes", "store.forecasts", "store.model_runs"]
        with transaction(store):
            # Training may be run twice before a run publishes.
            for table in [*kept, *(name for (name,) in results)]:
                store.execute(f"delete from {table} where run_id = ?", [self.run.run_id])
            for table, frame in self._tables():
                append(store, table, frame.assign(run_id=self.run.run_id))

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from ((table, pd.DataFrame(rows)) for table, rows in self._rows.items())
        yield from ((table, pd.concat(frames)) for table, frames in self._frames.items())

    def _pass_gate(self, live: Trial, combination: Combination, promised: int) -> Outlook | None:
        key = live.history.profile.key
        quantiles = combination.quantiles[:promised]
        outlook = Outlook.of(live.history, quantiles)
        fault = gate_fault(key, outlook, quantiles, promised, self.standings.get(key))
        check = {"tool": "gate", "check_name": "fit_to_publish", "subject": "forecast"}
        self._rows["store.checks"].append(
            check | {"destination": key, "is_passed": not fault, "detail": fault}
        )
        if fault:
            self.outcomes[key] = Outcome(key, "held", fault)
            return None
        self._add_forecast(key, outlook, quantiles, is_group=False)
        if capacity := self.settings.destinations[key].capacity:
            months = outlook.medians.index
            limits = np.array(list(map(capacity.of_month, months.month, months.days_in_month)))
            risk = outlook.capacity_risk(limits).assign(destination=key)
            self._frames["results.capacity_risk"].append(risk)
        return outlook

    def _add_groups(self, outlooks: Mapping[str, Outlook]) -> None:
        for key, group in self.settings.groups.items():
            if absent := [member for member in group.members if member not in outlooks]:
                reason = f"its members lack a new forecast: {', '.join(absent)}"
                self.outcomes[key] = Outcome(key, "blocked", reason)
            else:
                outlook = Outlook.total([outlooks[member] for member in group.members])
                self._add_forecast(key, outlook, outlook.monthly_quantiles(), is_group=True)

    def _add_forecast(
        self, key: str, outlook: Outlook, quantiles: np.ndarray, is_group: bool
    ) -> None:
        outcome = forecast_outcome(key, outlook, quantiles, self.run, self.standings)
        self.outcomes[key] = outcome
        owner = {"destination": key, "is_group": is_group}
        self._rows["results.annual_forecasts"] += [owner | year for year in outlook.years()]
        if outcome.forecast_run_id == self.run.run_id:
            months = {
                "origin": outcome.origin,
                "month": outlook.medians.index.to_timestamp(),
                "horizon": np.arange(len(quantiles)) + 1,
                "forecast": quantiles[:, MEDIAN],
            }
            frame = pd.DataFrame(owner | months | dict(zip(COLUMNS, quantiles.T, strict=True)))
            # A group has no total for a month that one of its members never reported.
            self._frames["store.forecasts"].append(frame.dropna(subset="forecast"))

    def _promised(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Models may have looked past next December."""
        if "month" not in frame or frame.empty:
            return frame
        return frame[~(frame.month.dt.year > self.run.as_of.year + 1)]
