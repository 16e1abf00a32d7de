"""The text CNN's samples, its training and test folds, and its scores."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import trim_mean

from models.history.scaling import LogScale
from models.history.snapshot import History

FEWEST_TITLES = 5  # in a month that is to be a sample; a judgement
FEWEST_TRAINING, FEWEST_SCORED = 24, 12  # months; judgements: two years and one
LEADS = (0, 1)  # months by which the titles may come before the change that they speak of
TRIMMED = 0.2  # of a calendar month's changes, at either end, so that a collapse is no season
SCORE_COLUMNS = ["classifier", "accuracy", "precision", "recall", "f1", "months"]


@dataclass(frozen=True, eq=False)
class Samples:
    """A sample for each month with enough titles, in it or in the month before.

    Its label is whether visitors rose on the month before, by more than is usual for the season:
    the counts foretell the season already.
    """

    steps: np.ndarray  # places in `History.months`
    has_titles: np.ndarray  # by lead and sample: whether the month that far back has enough
    changes: np.ndarray  # seasonally adjusted, in logs; NaN where unknown
    rose_last_year: np.ndarray

    @classmethod
    def of(cls, history: History) -> Self:
        changes = np.append(_adjusted_changes(history.visitors), [np.nan] * history.horizon)
        sizes = np.array([len(history.titles.get(month, ())) for month in history.months])
        earlier = np.array([np.pad(sizes, (lead, 0))[: len(sizes)] for lead in LEADS])
        steps = np.flatnonzero((earlier >= FEWEST_TITLES).any(axis=0))
        last_year = np.heaviside(np.append([np.nan] * 12, changes), 0)
        return cls(steps, earlier[:, steps] >= FEWEST_TITLES, changes[steps], last_year[steps])

    @property
    def rose(self) -> np.ndarray:
        """1 or 0, and NaN where unknown."""
        return np.heaviside(self.changes, 0)

    @property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.changes) & self.has_titles.all(axis=0))

    @property
    def first_training(self) -> np.ndarray:
        """The earlier half of the samples. It is never scored, so it may be tuned on."""
        return self.labelled[: max(FEWEST_TRAINING, len(self.labelled) // 2)]

    def objection(self) -> str | None:
        needed = FEWEST_TRAINING + FEWEST_SCORED
        if len(self.labelled) < needed:
            return (
                f"needs {needed} counted months with {FEWEST_TITLES} titles or more, "
                f"and has {len(self.labelled)}"
            )
        if np.ptp(self.rose[self.first_training]) == 0:
            return "needs months in which visitors rose and months in which they did not"
        return None

    def folds(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return expanding training sets, each with the later samples that it is tested on."""
        blocks = np.array_split(self.labelled[len(self.first_training) :], count)
        edges = [*(block[0] for block in blocks), len(self.steps)]
        return [
            (self.labelled[self.labelled < first], np.arange(first, end))
            for first, end in pairwise(edges)
        ]

    def scores(self, chances: np.ndarray, folds: int) -> pd.DataFrame:
        """Score the CNN beside two baselines that need no text, on the same months."""
        majority = np.full(len(self.steps), np.nan)
        for train, test in self.folds(folds):
            majority[test] = self.rose[train].mean() > 0.5
        last_year = np.where(np.isnan(self.rose_last_year), majority, self.rose_last_year)
        scored = np.isfinite(self.rose + chances)
        guesses = {"cnn": chances, "majority": majority, "same_month_last_year": last_year}
        rows = [
            (name, *_score(guess[scored] > 0.5, self.rose[scored] == 1), int(scored.sum()))
            for name, guess in guesses.items()
        ]
        return pd.DataFrame(rows, columns=SCORE_COLUMNS)


def _adjusted_changes(counts: np.ndarray) -> np.ndarray:
    changes = np.diff(LogScale.of(counts).forward(counts), prepend=np.nan)
    for month in range(12):
        years = changes[month::12]
        if np.isfinite(years).any():
            years -= trim_mean(years[np.isfinite(years)], TRIMMED)
    return changes


def _score(guessed: np.ndarray, rose: np.ndarray) -> tuple[float, ...]:
    """Accuracy, then precision, recall and F1 for a rise: NaN where there is nothing to divide."""
    hits = (guessed & rose).sum()
    totals = (guessed.sum(), rose.sum(), (guessed.sum() + rose.sum()) / 2)
    return (guessed == rose).mean(), *(hits / total if total else np.nan for total in totals)
