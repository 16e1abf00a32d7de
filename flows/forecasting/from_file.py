"""Spreadsheet in, forecast out: the training flow's code, with no store and no server."""

from collections.abc import Sequence
from datetime import date

import pandas as pd

from flows.console import every_few_seconds, say
from models.backtest.fitting import Fitting
from models.backtest.forecast_rows import forecast_table
from models.backtest.jobs import Runner
from models.backtest.plan import make_plans
from models.history.archive import Archive
from models.history.snapshot import Profile
from models.registry import MODELS
from warehouse.errors import HighseasonError


def forecast_counts(
    counts: pd.DataFrame, signals: pd.DataFrame | None, horizon: int, names: Sequence[str]
) -> pd.DataFrame:
    archive = _archive(counts, signals)
    horizons = dict.fromkeys(archive.profiles, horizon)
    runner = Runner(on_progress=every_few_seconds(lambda n, total: say(f"fitted {n} of {total}")))
    fitting = Fitting(make_plans(archive, horizons, "full", keeps_backtests=False), runner)
    fitting.fit({name: dict.fromkeys(horizons, MODELS[name]()) for name in names})
    combinations = fitting.combine()
    live = [s.live for s in fitting.plans.values() if s.live in combinations]
    _report_absences(fitting)
    if not live:
        raise HighseasonError("no model could be fitted; try --models fast")
    table = forecast_table(live, [combinations[trial].quantiles for trial in live])
    return table[table.horizon <= horizon].drop(columns=["origin", "horizon"])


def _archive(counts: pd.DataFrame, signals: pd.DataFrame | None) -> Archive:
    """Date each count as known once its month ended, and each signal as far ahead as it is now."""
    for name in sorted(set(counts.destination) - set(counts.dropna(subset="visitors").destination)):
        say(f"{name}: no forecast, as it has no counts")
    counts = counts.dropna(subset="visitors")
    if counts.empty:
        raise HighseasonError("the file holds no counts; see how it is read with `highseason read`")
    versions = counts.rename(columns={"visitors": "value"}).assign(feature="visitors", lead=0)
    last_count = counts.groupby("destination").month.max()
    if signals is not None:
        versions = pd.concat([versions, _signal_versions(signals, last_count)], ignore_index=True)
    versions = versions.assign(
        month=versions.month.dt.start_time,
        known_from=(versions.month + (1 - versions.lead)).dt.start_time,
        known_until=pd.NaT,
    )
    countries = counts.groupby("destination").country.first()
    profiles = {key: Profile(key, key, country) for key, country in countries.items()}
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
    return signals.assign(
        feature="trends:" + signals.keyword, is_closed=False, lead=lead.clip(lower=0)
    )


def _report_absences(fitting: Fitting) -> None:
    absences = pd.DataFrame(run for run in fitting.runs.values() if run.status != "fitted")
    for (model, status), runs in absences.groupby(["model", "status"]) if len(absences) else ():
        others = f" and {len(runs) - 1} more" if len(runs) > 1 else ""
        say(f"{model} {status} for {runs.destination.iloc[0]}{others}: {runs.reason.iloc[0]}")
