"""Our TFT beside pytorch-forecasting's, on the same candidates, windows and optimiser steps.

    python -m benchmarks.tft_speed

The data are the ADE-TFT paper's Paris months: 41 to train on and 6 to validate, one step ahead.
Both sides use one thread. Exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from benchmarks.harness import PEER_PYTHON, cut, shared_counts, views_of
from models.forecasters.tft.candidate import GENES, Candidate
from models.forecasters.tft.forecasting import Holdout
from models.forecasters.tft.model import Tft
from models.forecasters.tft.population import DROPOUT, GRADIENT_NORM
from models.quantiles import LEVELS

POPULATION, GENERATIONS = 15, 30
STEPS = 30  # ten epochs of these months, at a middling batch size
TARGET_RATIO, TARGET_SEARCH_SECONDS = 20, 60


def random_population(seed: int) -> list[Candidate]:
    """Each has no more heads than hidden units, which the peer requires."""
    rng = np.random.default_rng(seed)
    population: list[Candidate] = []
    while len(population) < POPULATION:
        settings = {name: gene.at(rng.random()) for name, gene in GENES.items()}
        if settings["attention_heads"] <= settings["hidden_size"]:
            population.append(Candidate(**settings, seed=seed))
    return population


def run_ours(trial: Holdout, populations: list[list[Candidate]]) -> tuple[np.ndarray, float]:
    trial.errors(populations[0], steps=1)  # warm up
    started = time.process_time()
    errors = [trial.errors(population, STEPS) for population in populations]
    return np.array(errors), time.process_time() - started


def run_peer(trial: Holdout, populations: list[list[Candidate]]) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "result.json"
        job = {
            "candidates": [candidate._asdict() for group in populations for candidate in group],
            "training": vars(trial.training),
            "validation": vars(trial.validation),
            "steps": STEPS,
            "levels": LEVELS,
            "dropout": DROPOUT,
            "gradient_norm": GRADIENT_NORM,
            "output": str(output),
        }
        command = [PEER_PYTHON, Path(__file__).with_name("tft_speed_peer.py")]
        request = json.dumps(job, default=np.ndarray.tolist)
        subprocess.run(command, input=request, text=True, check=True)
        result = json.loads(output.read_text())
    return trial.mape(np.array(result["medians"])).reshape(len(populations), -1), result["seconds"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    paris = cut(shared_counts("cities")["paris"], "2021-07", 1, start="2017-09")
    [history], _ = views_of(Tft(), [paris])
    trial = Holdout.of(history, GENES["time_steps"].high)
    populations = [random_population(seed) for seed in range(arguments.seeds)]

    ours, our_seconds = run_ours(trial, populations)
    peers, peer_seconds = run_peer(trial, populations)
    print(f"{arguments.seeds} seeds of {POPULATION} candidates, {STEPS} steps each\n")
    print("| | CPU seconds | Mean validation MAPE | Mean of each seed's best |\n|---|---|---|---|")
    for name, errors, seconds in (
        ("highseason", ours, our_seconds),
        ("pytorch-forecasting", peers, peer_seconds),
    ):
        print(f"| {name} | {seconds:.1f} | {errors.mean():.2f} | {errors.min(1).mean():.2f} |")
    untrained = trial.mape(np.zeros((1, *trial.validation.target.shape)))[0]
    print(f"\nLevel, season and regression alone, with no network: MAPE {untrained:.2f}")

    started, started_cpu = time.perf_counter(), time.process_time()
    Tft(population=POPULATION, generations=GENERATIONS, steps=STEPS).tune(history)
    search, search_cpu = time.perf_counter() - started, time.process_time() - started_cpu
    ratio = peer_seconds / our_seconds
    targets = {
        f"{ratio:.1f} times faster (target {TARGET_RATIO})": ratio >= TARGET_RATIO,
        "mean validation error no worse": ours.mean() <= peers.mean(),
        f"the paper's search took {search:.0f} s, {search_cpu:.0f} of CPU "
        f"(target {TARGET_SEARCH_SECONDS})": search < TARGET_SEARCH_SECONDS,
    }
    for target, is_met in targets.items():
        print("Met:" if is_met else "Missed:", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
