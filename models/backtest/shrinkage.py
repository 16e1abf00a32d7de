"""How much of what a few backtests show is believed."""

from typing import NamedTuple

import numpy as np


class Prior(NamedTuple):
    """An effect is usually small, and now and then large: a mixture of two normals around zero."""

    usual: float
    rare: float
    rare_chance: float

    def believed(self, seen: np.ndarray, variance: np.ndarray) -> np.ndarray:
        """The posterior mean. Luck is shrunk away, and what luck cannot explain is kept."""
        priors = np.array([[self.usual**2], [self.rare**2]])
        totals = priors + variance
        odds = (
            np.log([[1 - self.rare_chance], [self.rare_chance]])
            - (np.log(totals) + seen**2 / totals) / 2
        )
        odds = np.exp(odds - odds.max(axis=0))
        return seen * (odds * priors / totals).sum(axis=0) / odds.sum(axis=0)
