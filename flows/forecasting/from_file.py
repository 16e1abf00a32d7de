"""Spreadsheet in, forecast out: the train flow's code, with no store and no server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import pandas as pd

from flows.console import every_few_seconds, say
from models.backtest import forecast_rows
from models.backtest.ensemble import Combination
from models.backtest.fitting import Fitting
from models.backtest.jobs import Runner
from models.backtest.plan import BacktestPlan, Trial, make_plans
from models.history.archive import Archive
from models.history.features import SignalKind
from models.history.snapshot import Profile
from models.registry import MODELS
from warehouse.errors import HighseasonError
from warehouse.features import FeatureKind
from warehouse.quality.measurements import RANGES


@dataclass(frozen=True)
class FileFit:
    fitting: Fitting
    combinations: dict[Trial, Combination]

    @classmethod
    def of(cls, plans: Mapping[str, BacktestPlan], names: Sequence[str]) -> Self:
        progress = every_few_seconds(lambda done, total: say(f"{done} of {total} jobs are done"))
        fitting = Fitting(plans, Runner(on_progress=progress))
        fitting.fit({name: dict.fromkeys(plans, MODELS[name]()) for name in names})
        return cls(fitting, fitting.combine())

    @classmethod
    def live_only(cls, archive: Archive, horizon: int, names: Sequence[str]) -> Self:
        horizons = dict.fromkeys(archive.profiles, horizon)
        return cls.of(make_plans(archive, horizons, "full", keeps_backtests=False), names)

    @property
    def live(self) -> list[Trial]:
        return [plan.live for plan in self.fitting.plans.values() if plan.live in self.combinations]

    def forecasts(self, horizon: int) -> pd.DataFrame:
        if not (live := self.live):
            raise HighseasonError("no model could be fitted; try --models fast")
        table = forecast_rows.forecast_table(live, [self.combinations[t].quantiles for t in live])
        return table[table.horizon <= horizon].drop(columns=["origin", "horizon"])

    @property
    def absences(self) -> list[tuple[str, str]]:
        """Each destination for which a model failed, or no model could be fitted, and why."""
        plans, runs = self.fitting.plans, self.fitting.runs.values()
        return [
            (run.destination, f"{run.model} {run.status}: {run.reason}")
            for run in runs
            if run.status == "failed" or plans[run.destination].live not in self.combinations
        ]


def archive_of(
    counts: pd.DataFrame, signals: pd.DataFrame | None, profiles: Mapping[str, Profile]
) -> Archive:
    """Date each count as known once its month ended, and each signal as far ahead as it is now."""
    versions = counts.rename(columns={"visitors": "value"}).assign(feature="visitors", lead=0)
    last_count = counts.groupby("destination").month.max()
    if signals is not None:
        versions = pd.concat([versions, _signal_versions(signals, last_count)], ignore_index=True)
    versions = versions.assign(
        month=versions.month.dt.start_time,
        known_from=(versions.month + (1 - versions.lead)).dt.start_time,
        known_until=pd.NaT,
    )
    today: date = (last_count.max() + 1).end_time.date()
    columns = ["destination", "feature", "month", "value", "is_closed", "known_from", "known_until"]
    return Archive(versions[columns], profiles, today)


def _signal_versions(signals: pd.DataFrame, last_count: pd.Series) -> pd.DataFrame:
    signals = signals.dropna(subset="value")
    if signals.destination.isna().all():
        everywhere = last_count.index.to_frame(index=False)
        signals = signals.drop(columns="destination").merge(everywhere, how="cross")
    strangers = sorted(set(signals.destination) - set(last_count.index))
    signals = signals[signals.destination.isin(last_count.index)]
    if signals.empty:
        raise HighseasonError(
            f"the signals are for {', '.join(strangers[:3]) or 'no month'}, and the counts for "
            f"{', '.join(last_count.index[:3])}; give both files the same destination names"
        )
    last_signal = signals.groupby(["destination", "keyword"]).month.transform("max")
    lead = last_signal.astype("int64") - signals.destination.map(last_count.astype("int64"))
    # What cannot be Trends' index, such as seats, is the user's own and is taken as given.
    is_index = (
        signals.value.between(*RANGES[FeatureKind.TRENDS]).groupby(signals.keyword).transform("all")
    )
    keywords, own = (
        signals.keyword.map(kind.signal) for kind in (SignalKind.TRENDS, SignalKind.OWN)
    )
    return signals.assign(
        feature=keywords.where(is_index, own), is_closed=False, lead=lead.clip(lower=0)
    )
