"""The TFT as a forecaster, with its settings found by evolutionary search."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self, get_args

from models.forecasters.tft.candidate import GENES, Candidate
from models.forecasters.tft.evolution import MIN_POPULATION, Search, evolve
from models.history.snapshot import History, View
from models.model import Forecast, Model


class Effort(NamedTuple):
    population: int
    generations: int
    steps: int
    seeds: int


EFFORTS = {"full": Effort(10, 10, 50, 8), "small": Effort(4, 1, 15, 2)}
# Far past the ranges searched, and within what the dropout masks can cover.
LIMITS = dict.fromkeys(GENES, (1, 48)) | {
    "learning_rate": (1e-6, 1),
    "population": (MIN_POPULATION, 200),
    "generations": (0, 1000),
    "steps": (1, 10_000),
    "seeds": (1, 200),
}


@dataclass(frozen=True)
class Tft(Model):
    """Of the first six settings, `tune` searches those left as None. The rest follow the budget."""

    time_steps: int | None = None
    windows_per_batch: int | None = None
    learning_rate: float | None = None
    hidden_size: int | None = None
    attention_heads: int | None = None
    continuous_size: int | None = None

    search: Search = "ade"
    population: int | None = None
    generations: int | None = None
    steps: int | None = None  # of the optimiser, for each network
    seeds: int | None = None  # networks averaged in a forecast
    seed: int = 0

    # Signals tell most in a disruption, so it learns from the disruptions too.
    view: ClassVar[View] = View.WITH_GAPS
    uses_signals: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.search not in get_args(Search):
            raise ValueError(f"the TFT's search is {self.search!r}; use one of {get_args(Search)}")
        for name, value in self._given(LIMITS).items():
            low, high = LIMITS[name]
            if not low <= value <= high:
                raise ValueError(f"the TFT's {name} is {value}; set it between {low} and {high}")

    def tune(self, history: History) -> Self:
        from models.forecasters.tft.forecasting import Holdout

        fixed = self._given(GENES)
        genes = {name: gene for name, gene in GENES.items() if name not in fixed}
        if not genes:
            return self
        effort, start = self._effort, Candidate(**fixed, seed=self.seed)
        trial = Holdout.of(history, fixed.get("time_steps", GENES["time_steps"].high))
        outcome = evolve(
            lambda points: trial.errors([start._replace(**p) for p in points], effort.steps),
            genes,
            self.search,
            effort.population,
            effort.generations,
            self.seed,
        )
        return replace(self, **outcome.best)

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        from models.forecasters.tft.forecasting import forecast

        effort, fixed = self._effort, self._given(GENES)
        first = self.seed * effort.seeds
        candidates = [Candidate(**fixed, seed=first + n) for n in range(effort.seeds)]
        return [forecast(history, candidates, effort.steps) for history in snapshot]

    @property
    def _effort(self) -> Effort:
        return EFFORTS[self.budget]._replace(**self._given(Effort._fields))

    def _given(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}
