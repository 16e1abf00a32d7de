"""Chronos-2, a pretrained transformer that forecasts without being fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from models.forecasters.structural.fit import fit_structure
from models.forecasters.structural.model import Structural
from models.forecasters.structural.nowcast import nowcast
from models.history.disruptions import undisturbed_counts
from models.history.signals import chosen_signals, source_of
from models.history.snapshot import History
from models.model import Forecast, Model, UnavailableError
from models.quantiles import LEVELS, tidy

CONTEXT_MONTHS = 128  # more costs time, and backtests no better
HUB_PATIENCE = 10  # seconds


@dataclass(frozen=True)
class Chronos(Model):
    weights: str = "amazon/chronos-2"  # a name on the model hub, or a folder

    batch_size: ClassVar[int] = 32
    min_months: ClassVar[int] = 12
    prior_weight: ClassVar[float] = 0.5

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        pipeline = _pipeline(self.weights)
        if isinstance(pipeline, str):
            raise UnavailableError(pipeline)
        tasks = list(map(_task, snapshot))
        # One call takes tasks of one shape only.
        shapes = [
            (h.horizon, len(t["past_covariates"])) for h, t in zip(snapshot, tasks, strict=True)
        ]
        forecasts: dict[int, np.ndarray] = {}
        for shape in set(shapes):
            alike = [index for index, other in enumerate(shapes) if other == shape]
            quantiles, _ = pipeline.predict_quantiles(
                [tasks[index] for index in alike], shape[0], quantile_levels=LEVELS.tolist()
            )
            forecasts |= {i: np.asarray(q[0], float) for i, q in zip(alike, quantiles, strict=True)}
        return [Forecast(tidy(forecasts[index])) for index in range(len(tasks))]


def _task(history: History) -> dict[str, Any]:
    """The counts, with the signals of those sources that have earned a say in the nowcast."""
    signals = []
    if history.signals and not Structural().objection(history):
        earners = nowcast(history, fit_structure(history)).sources
        signals = [v for name, v in chosen_signals(history).items() if source_of(name) in earners]
    counted = len(history.visitors)
    return {
        # Shown a past collapse, it forecasts the same one again about eight years on.
        "target": undisturbed_counts(history)[-CONTEXT_MONTHS:],
        "past_covariates": {str(n): v[:counted][-CONTEXT_MONTHS:] for n, v in enumerate(signals)},
        "future_covariates": {str(n): v[counted:] for n, v in enumerate(signals)},
    }


@cache
def _pipeline(weights: str) -> Any:
    """The loaded model, or why there is none: a worker finds out either only once."""
    import httpx

    try:
        folder = _folder(weights)
        import torch
        from chronos import Chronos2Pipeline
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        device = "cuda" if torch.cuda.is_available() else "cpu"
        return Chronos2Pipeline.from_pretrained(folder, device_map=device)
    except (OSError, ValueError, httpx.HTTPError) as error:
        return (
            f"the weights {weights!r} cannot be had ({type(error).__name__}): connect to the "
            "model hub once, or set `weights` to a folder that holds them"
        )


def _folder(weights: str) -> Path:
    from huggingface_hub import model_info, snapshot_download, try_to_load_from_cache

    if Path(weights).is_dir():
        return Path(weights)
    cached = try_to_load_from_cache(weights, "model.safetensors")
    if isinstance(cached, str):
        return Path(cached).parent
    model_info(weights, timeout=HUB_PATIENCE)  # a download would retry for minutes
    return Path(snapshot_download(weights, allow_patterns=["*.json", "*.safetensors"]))
