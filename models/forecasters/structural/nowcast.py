"""What signals say about months not yet counted, in as far as they have been right before.

Counts and signals pass through the same filter, which leaves each month's surprise. Every past
month is then predicted from the signals by a regression fitted on the months before it alone.
"""

from dataclasses import dataclass

import numpy as np

from models.forecasters.structural.fit import FIRST_YEAR, StructuralFit
from models.history.features import SignalKind, source_of
from models.history.scaling import filled
from models.history.signals import is_chosen_by_month, usable_signals
from models.history.snapshot import History

# All are judgements, checked on the nowcast suite of docs/benchmarks.md.
RIDGE = 30.0  # months of evidence that a signal says nothing
LARGEST_SURPRISE = 3.0  # deviations
LUCK = 1.0  # standard errors by which a source's score is marked down
LARGEST_WEIGHT = 1.5
MOST_EXPLAINED = 0.8  # of a month's variance


@dataclass(frozen=True, eq=False)
class Nowcast:
    """Arrays are over the months ahead, in deviations of a month's surprise."""

    surprises: np.ndarray
    deviations: np.ndarray  # of what is still unknown of each
    sources: tuple[str, ...]  # those that earned a weight


@dataclass(frozen=True, eq=False)
class SourceSurprises:
    """One source's surprises, by the structure's row and then by signal and delay."""

    surprises: np.ndarray
    is_chosen: np.ndarray  # as the rows before each one would have chosen

    def predict(self, target: np.ndarray) -> np.ndarray:
        """Each row's target, known or not, from a regression on the known rows before it."""
        known, rows = len(target), np.arange(len(self.surprises))
        columns = np.argsort(~self.is_chosen, kind="stable")[:, : self.is_chosen.sum(axis=1).max()]
        past = self.surprises[:known].clip(-LARGEST_SURPRISE, LARGEST_SURPRISE)
        taught = past.T[columns] * (np.arange(known) < rows[:, None])[:, None]
        gram = taught @ taught.transpose(0, 2, 1)
        ridge = RIDGE * np.eye(columns.shape[1])
        slopes = np.linalg.solve(gram + ridge, (taught @ target)[..., None])[..., 0]
        seen = np.vstack([past, self.surprises[known:]])
        return (np.take_along_axis(seen, columns, axis=1) * slopes).sum(axis=1)

    @property
    def is_known(self) -> np.ndarray:
        return (self.surprises * self.is_chosen).any(axis=1)


def nowcast(history: History, structure: StructuralFit) -> Nowcast:
    """Apply the sources in order of their past accuracy, each to what the others left."""
    target = count_surprises(structure)
    known, sources = len(target), signal_sources(history, structure)
    surprises, deviations, used = np.zeros(history.horizon), np.ones(history.horizon), []
    scores = {name: _t_score(s.predict(target)[:known], target) for name, s in sources.items()}
    for name in sorted(sources, key=lambda name: -scores[name]):
        predicted = sources[name].predict(target)
        if weight := earned_weight(predicted[:known], target):
            left = target - weight * predicted[:known]
            unexplained = np.clip((left @ left) / (target @ target), 1 - MOST_EXPLAINED, 1)
            surprises += weight * predicted[known:]
            deviations[sources[name].is_known[known:]] *= np.sqrt(unexplained)
            target = left
            used.append(name)
    return Nowcast(surprises, deviations, tuple(used))


def count_surprises(structure: StructuralFit) -> np.ndarray:
    surprises = structure.surprises(structure.residuals)
    return surprises.clip(-LARGEST_SURPRISE, LARGEST_SURPRISE)


def earned_weight(predicted: np.ndarray, target: np.ndarray) -> float:
    size = np.linalg.norm(predicted)
    if not size:
        return 0.0
    return float(
        np.clip((_t_score(predicted, target) - LUCK) * target.std() / size, 0, LARGEST_WEIGHT)
    )


def _t_score(predicted: np.ndarray, target: np.ndarray) -> float:
    """By how many standard errors the predictions have gone with the target."""
    return float(predicted @ target / (np.linalg.norm(predicted) * target.std() + 1e-12))


def signal_sources(history: History, structure: StructuralFit) -> dict[str, SourceSurprises]:
    usable = usable_signals(history)
    is_chosen = is_chosen_by_month(history, usable)
    rows, known = structure.rows, len(structure.residuals)
    last_counted = (rows - 1).clip(0, len(history.visitors) - 1)
    sources = {}
    for source in dict.fromkeys(map(source_of, usable)):
        names = [name for name in usable if source_of(name) == source]
        values = np.column_stack([usable[name] for name in names])
        whole = np.column_stack([filled(usable[name]) for name in names])
        whole -= whole[rows[:known]].mean(axis=0)
        # A source that is not ahead of the counts can only lead them.
        delays = (0, 1) if np.isfinite(values[len(history.visitors) :]).any() else (1,)
        steps = [(rows - delay).clip(min=0) for delay in delays]
        surprises = structure.surprises(np.hstack([whole[step] for step in steps]))
        is_known = np.hstack([np.isfinite(values[step]) for step in steps])
        is_known[:FIRST_YEAR] = False
        surprises *= is_known
        variance = (surprises[:known] ** 2).sum(axis=0) / is_known[:known].sum(axis=0).clip(min=1)
        surprises *= np.where(variance > 0, (variance + 1e-12) ** -0.5, 0)
        if SignalKind.of(source) is not SignalKind.OWN:  # a planned cut in seats is no outlier
            surprises = surprises.clip(-LARGEST_SURPRISE, LARGEST_SURPRISE)
        chosen = np.column_stack([is_chosen[name][last_counted] for name in names] * len(delays))
        sources[source] = SourceSurprises(surprises, chosen)
    return sources
