"""The six settings that the search chooses, and their ranges."""

from typing import NamedTuple

from models.forecasters.tft.evolution import Gene


class Candidate(NamedTuple):
    """One network to train. The defaults serve until a search has run."""

    time_steps: int = 6
    windows_per_batch: int = 20
    learning_rate: float = 0.01
    hidden_size: int = 8
    attention_heads: int = 1
    continuous_size: int = 4
    seed: int = 0


GENES = {
    "time_steps": Gene(2, 12),
    "windows_per_batch": Gene(5, 20),
    "learning_rate": Gene(0.001, 0.1),
    "hidden_size": Gene(2, 8),
    "attention_heads": Gene(1, 4),
    "continuous_size": Gene(2, 8),
}
