import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.forecasters.tft.evolution import Gene, evolve, mutation_factor

GENES = {"a": Gene(2, 12), "b": Gene(5, 20), "c": Gene(1, 8), "rate": Gene(0.001, 0.1)}
SEARCHES = ["ade", "de", "ga"]


def bowl(points):
    return [
        abs(p["a"] - 5) + abs(p["b"] - 16) + abs(p["c"] - 8) + abs(np.log(p["rate"] / 0.03))
        for p in points
    ]


def test_the_mutation_factor_follows_the_papers_equation():
    factors = [mutation_factor(generation, 30) for generation in (0, 6, 15, 30)]
    assert factors == pytest.approx([0.993307, 0.952574, 0.5, 0.006693], abs=1e-6)


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_beats_as_many_random_points(search):
    found, drawn = [], []
    for seed in range(5):
        outcome = evolve(bowl, GENES, search, 15, 30, seed)
        found.append(outcome.error)
        drawn.append(evolve(bowl, GENES, search, outcome.evaluated, 0, seed).error)
    assert np.mean(found) < 0.6 * np.mean(drawn)


@given(st.sampled_from(SEARCHES), st.integers(4, 12), st.integers(0, 12), st.integers(0, 999))
def test_points_are_in_range_and_judged_once_and_the_best_is_returned(
    search, population, generations, seed
):
    batches = []

    def recorded(points):
        batches.append(points)
        return bowl(points)

    outcome = evolve(recorded, GENES, search, population, generations, seed)
    points = [point for batch in batches for point in batch]
    assert len(batches) <= generations + 1
    assert len({tuple(point.values()) for point in points}) == len(points) == outcome.evaluated
    assert all(gene.low <= p[name] <= gene.high for p in points for name, gene in GENES.items())
    assert outcome.error == min(bowl(points)) == bowl([outcome.best])[0]


def test_the_seed_and_the_kind_of_search_decide_the_outcome():
    outcomes = [evolve(bowl, GENES, search, 8, 6, seed=1) for search in SEARCHES]
    assert evolve(bowl, GENES, "ade", 8, 6, seed=1) == outcomes[0]
    assert evolve(bowl, GENES, "ade", 8, 6, seed=2) != outcomes[0]
    assert len({repr(outcome) for outcome in outcomes}) == 3


@pytest.mark.parametrize("search", SEARCHES)
def test_a_point_that_diverges_never_wins(search):
    def errors(points):
        return [np.nan if point["a"] < 10 else 1.0 for point in points]

    assert evolve(errors, GENES, search, 10, 5, seed=0).best["a"] >= 10


def test_whole_numbers_are_equally_likely_and_rates_are_on_a_log_scale():
    values = [Gene(1, 4).at(position) for position in np.linspace(0, 1, 400)]
    assert np.bincount(values).tolist() == [0, 100, 100, 100, 100]
    assert [Gene(0.001, 0.1).at(position) for position in (0, 0.5, 1)] == [0.001, 0.01, 0.1]
