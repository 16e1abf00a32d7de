"""Gather what training found, as rows of the store's tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from flows.forecasting.scenarios import scenario_tables
from models.backtest import forecast_rows
from models.backtest.ensemble import Combination
from models.backtest.fitting import Fitting, Lineup
from models.backtest.plan import Trial
from models.explain.reason_rows import reason_tables
from models.history.archive import Archive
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
        save_results(store, self.run, self._tables())

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield from ((table, pd.DataFrame(rows)) for table, rows in self._rows.items())
        yield from ((table, pd.concat(frames)) for table, frames in self._frames.items())

    def _pass_gate(self, live: Trial, combination: Combination, promised: int) -> Outlook | None:
        key = live.history.profile.key
        quantiles = combination.quantiles[:promised]
        outlook = Outlook.of(live.history, quantiles)
        fault = gate.fault(
            key, quantiles, promised, outlook.medians, outlook.counts, self.standings.get(key)
        )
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
        outcome = self._outcome(key, outlook, quantiles)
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

    def _outcome(self, key: str, outlook: Outlook, quantiles: np.ndarray) -> Outcome:
        """A rerun in the same month that changes nothing points to the rows already published."""
        origin = outlook.medians.index[0] - 1
        stamp = f"{self.run.as_of:%Y-%m} {origin}".encode()
        digest = sha256(stamp + quantiles.tobytes()).hexdigest()
        last = self.standings.get(key)
        return Outcome(
            key,
            "forecast",
            origin=origin.start_time.date(),
            last_month=self.settings.last_month(self.run.as_of).start_time.date(),
            counted_months=int(outlook.counts.count()),
            recent_visitors=gate.recent_visitors(outlook.counts),
            forecast_hash=digest,
            forecast_run_id=last.forecast_run_id
            if last and last.forecast_hash == digest
            else self.run.run_id,
        )

    def _promised(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Models may have looked further ahead."""
        if "month" not in frame or frame.empty:
            return frame
        return frame[~(frame.month > self.settings.last_month(self.run.as_of).start_time)]
