"""Named what-ifs, computed beside the published forecast."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from flows.snapshots import months_of
from models.ensemble import Combination
from models.history import History
from models.planning import shock_factors
from models.schedule import Trial
from models.tables import forecast_table
from models.training import Lineup, Training
from warehouse.planning_settings import Scenario, SignalChange
from warehouse.settings import Settings


def scenario_tables(
    settings: Settings, training: Training, lineup: Lineup, baseline: Mapping[Trial, Combination]
) -> pd.DataFrame:
    live = {trial.history.profile.key: trial for trial in baseline}
    trials, blocks, names = [], [], []
    for name, scenario in settings.scenarios.items():
        keys = [key for key in settings.destinations_in(scenario) if key in live]
        if scenario.signal:
            changed = [_with_signal(live[key].history, scenario.signal) for key in keys]
            combinations = training.what_if(lineup, changed)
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
