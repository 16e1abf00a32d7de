"""Evolutionary search: adaptive differential evolution, with plain DE and a GA to compare."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

Search = Literal["ade", "de", "ga"]
Point = dict[str, Any]  # an int or a float, as each gene says

MIN_POPULATION = 4  # a mutant is made of three members other than its parent
MUTATION_MIN, MUTATION_MAX = 0.0, 1.0
DE_MUTATION = 0.5
DE_CROSSOVER = 0.2
GA_CROSSOVER = 0.5
GA_MUTATION = 0.1


class Gene(NamedTuple):
    """A range to search, ends included: whole numbers if `low` is an int, else a log scale."""

    low: float
    high: float

    def at(self, position: float) -> float:
        """The value at a position from 0 to 1."""
        if isinstance(self.low, int):
            return min(self.low + int(position * (self.high - self.low + 1)), self.high)
        # Rounded so that values too close to differ in effect count as the same point.
        return float(f"{self.low * (self.high / self.low) ** position:.2g}")


@dataclass(frozen=True)
class SearchResult:
    best: Point
    error: float
    evaluated: int  # distinct points


def mutation_factor(generation: int, generations: int) -> float:
    """Equation 2 of Wu, Wang and Zeng: long steps early in the search, short ones late."""
    share = 1 / (1 + np.exp(10 * (generation - 0.5 * generations) / generations))
    return MUTATION_MIN + (MUTATION_MAX - MUTATION_MIN) * share


def evolve(
    errors_of: Callable[[list[Point]], Sequence[float] | np.ndarray],
    genes: Mapping[str, Gene],
    search: Search,
    population: int,
    generations: int,
    seed: int,
) -> SearchResult:
    """Find the point of least error.

    `errors_of` is given a generation's new points together, and never the same point twice.
    An error of NaN loses to any other.
    """
    seen: dict[tuple[float, ...], float] = {}

    def judge(members: np.ndarray) -> np.ndarray:
        points = [tuple(map(Gene.at, genes.values(), member)) for member in members]
        if new := [point for point in dict.fromkeys(points) if point not in seen]:
            errors = np.asarray(errors_of([dict(zip(genes, point, strict=True)) for point in new]))
            seen.update(zip(new, np.where(np.isnan(errors), np.inf, errors), strict=True))
        return np.array([seen[point] for point in points])

    rng = np.random.default_rng(seed)
    members = rng.random((population, len(genes)))
    errors = judge(members)
    for generation in range(1, generations + 1):
        if search == "ga":
            children = _bred(members, errors, rng)
            survives = np.arange(population) == errors.argmin()
            child_errors = judge(np.where(survives[:, None], members, children))
        else:
            factor = mutation_factor(generation, generations) if search == "ade" else DE_MUTATION
            children = _mutated(members, factor, rng)
            child_errors = judge(children)
            survives = errors < child_errors
        members = np.where(survives[:, None], members, children)
        errors = np.where(survives, errors, child_errors)
    best = min(seen, key=seen.__getitem__)
    return SearchResult(dict(zip(genes, best, strict=True)), float(seen[best]), len(seen))


def _mutated(members: np.ndarray, factor: float, rng: np.random.Generator) -> np.ndarray:
    """DE/rand/1/bin: each member crossed with a + factor * (b - c), from three others."""
    size, genes = members.shape
    others = (rng.random((size, size)) + np.eye(size)).argsort(axis=1)[:, :3]
    a, b, c = members[others.T]
    crossed = rng.random(members.shape) < DE_CROSSOVER
    crossed[np.arange(size), rng.integers(genes, size=size)] = True
    return np.where(crossed, (a + factor * (b - c)).clip(0, 1), members)


def _bred(members: np.ndarray, errors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Parents by tournaments of two, uniform crossover, and a few genes drawn afresh."""
    first, second = rng.integers(len(members), size=(2, 2, len(members)))
    mothers, fathers = members[np.where(errors[first] <= errors[second], first, second)]
    children = np.where(rng.random(members.shape) < GA_CROSSOVER, fathers, mothers)
    return np.where(rng.random(members.shape) < GA_MUTATION, rng.random(members.shape), children)
