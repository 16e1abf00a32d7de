"""Chronos-2, a pretrained transformer that forecasts without being fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from models.disruptions import open_counts
from models.history import History
from models.model import Forecast, Model, UnavailableError
from models.quantiles import LEVELS, tidy

CONTEXT_MONTHS = 192
HUB_PATIENCE = 10  # seconds


@dataclass(frozen=True)
class Chronos(Model):
    weights: str = "amazon/chronos-2"  # a name on the model hub, or a folder

    batch_size: ClassVar[int] = 32
    min_months: ClassVar[int] = 12

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        pipeline = _pipeline(self.weights)
        if isinstance(pipeline, str):
            raise UnavailableError(pipeline)
        quantiles, _ = pipeline.predict_quantiles(
            [open_counts(history)[-CONTEXT_MONTHS:] for history in snapshot],
            max(history.horizon for history in snapshot),
            quantile_levels=LEVELS.tolist(),
        )
        return [
            Forecast(tidy(np.asarray(rows[0, : history.horizon], float)))
            for history, rows in zip(snapshot, quantiles, strict=True)
        ]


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
