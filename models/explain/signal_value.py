"""The ablation: what each source of signals adds to a forecast from the counts alone."""

from dataclasses import dataclass
from math import erfc

import numpy as np

from models.forecasters.structural.fit import FIRST_YEAR, fit_structure
from models.forecasters.structural.model import Structural
from models.forecasters.structural.nowcast import count_surprises, signal_sources
from models.history.snapshot import History

FEWEST_MONTHS = 12
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class SignalValue:
    source: str
    months: int
    error_without: float  # visitors, one month ahead
    error_with: float
    p_value: float
    is_useful: bool


def signal_value(history: History) -> list[SignalValue]:
    if not history.signals or Structural().objection(history):
        return []
    structure = fit_structure(history)
    target, scale = count_surprises(structure), structure.scale
    known = len(target)
    actual = history.visitors[structure.rows[:known]]
    deviations = structure.posterior.factor.diagonal()[:known]
    expected = scale.forward(actual) - deviations * structure.surprises(structure.residuals)
    values = []
    for name, source in signal_sources(history, structure).items():
        predicted = source.predict(target)[:known]
        # A source's first year goes to learning from it.
        scored = np.flatnonzero(source.is_known[:known])[FIRST_YEAR:]
        if len(scored) < FEWEST_MONTHS:
            continue
        without, with_it = (
            float(np.abs(scale.back(forecast) - actual)[scored].mean())
            for forecast in (expected, expected + deviations * predicted)
        )
        chance = _chance_of_gain((target**2 - (target - predicted) ** 2)[scored])
        is_useful = chance < SIGNIFICANCE and with_it < without
        values.append(SignalValue(name, len(scored), without, with_it, chance, is_useful))
    return values


def _chance_of_gain(gains: np.ndarray) -> float:
    """The one-sided Diebold-Mariano test."""
    score = gains.mean() / (gains.std(ddof=1) / np.sqrt(len(gains)) + 1e-12)
    return erfc(score / np.sqrt(2)) / 2
