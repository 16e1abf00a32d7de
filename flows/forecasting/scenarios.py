"""Named what-ifs, computed beside the published forecast."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from flows.forecasting.inputs import months_of
from models.backtest.ensemble import Combination
from models.backtest.fitting import Fitting, Lineup
from models.backtest.forecast_rows import forecast_table
from models.backtest.plan import Trial
from models.history.snapshot import History
from models.planning.totals import shock_factors
from warehouse.settings.planning import Scenario, SignalChange
from warehouse.settings.schema import Settings


def scenario_tables(
    settings: Settings, fitting: Fitting, lineup: Lineup, baseline: Mapping[Trial, Combination]
) -> pd.DataFrame:
    live = {trial.history.profile.key: trial for trial in baseline}
    trials, blocks, names = [], [], []
    for name, scenario in settings.scenarios.items():
        keys = [key for key in settings.destinations_in(scenario) if key in live]
        if scenario.signal:
            changed = [_with_signal(live[key].history, scenario.signal) for key in keys]
            combinations = fitting.what_if(lineup, changed)
        else:
            combinations = {key: baseline[live[key]] for key in keys}
        for key, combination in combinations.items():
            trials.append(live[key])
            blocks.append(combination.quantiles * _factors(live[key].history, scenario)[:, None])
            names.append(name)
    return forecast_table(trials, blocks, scenario=names)


def _factors(history: History, scenario: Scenario) -> np.ndarray:
    factors = np.where(history.future.isin(months_of(scenario.closed)), 0.0, 1.0)
    if shock := scenario.shock:
        start = pd.Period(shock.month, "M")
        factors *= shock_factors(history.future, start, shock.change, shock.recovery_months)
    return factors


def _with_signal(history: History, change: SignalChange) -> History:
    name = f"signal:{change.name}"
    if name not in history.signals:
        return history
    is_changed = history.months > history.origin
    if change.months:
        is_changed &= history.months.isin(months_of(change.months))
    values = history.signals[name] * np.where(is_changed, 1 + change.change, 1)
    return replace(history, signals=history.signals | {name: values})
