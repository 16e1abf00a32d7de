"""Chronos-2, a pretrained transformer that forecasts without being fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from models.forecasters.structural.fit import fit_structure
from models.forecasters.structural.model import Structural
from models.forecasters.structural.nowcast import nowcast
from models.history.features import source_of
from models.history.signals import chosen_signals
from models.history.snapshot import History, View
from models.model import Forecast, Model, UnavailableError
from models.quantiles import LEVELS, tidy

CONTEXT_MONTHS = 128  # more costs time, and backtests no better
GAPS_SHOWN = 24  # months, after which they fade in a year; chosen on the development series
HUB_PATIENCE = 10  # seconds
# The weights that the benchmarks measured. They are under the Apache 2.0 licence.
REVISIONS = {"amazon/chronos-2": "915ec4364a8c2ad819c5cbfaf17fb092943969b0"}


@dataclass(frozen=True)
class Chronos(Model):
    weights: str = "amazon/chronos-2"  # a name on the model hub, or a folder
    version: str = field(default="", init=False)  # so that saved fits do not outlive the weights

    batch_size: ClassVar[int] = 32
    min_months: ClassVar[int] = 18
    # Its own idea of how a recovery goes on is a useful check on the reading's.
    view: ClassVar[View] = View.WITH_GAPS
    uses_signals: ClassVar[bool] = True
    prior_weight: ClassVar[float] = 0.45

    def __post_init__(self) -> None:
        files = sorted(Path(self.weights).glob("*.safetensors"))
        saved = " ".join(f"{file.stat().st_size}@{file.stat().st_mtime:.0f}" for file in files)
        object.__setattr__(self, "version", saved or REVISIONS.get(self.weights, ""))

    def forecast(self, snapshot: Sequence[History]) -> list[Forecast]:
        pipeline = load_pipeline(self.weights)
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
    """The counts, with the signals of those sources that the nowcast found useful."""
    signals = []
    if history.signals and not Structural().objection(history):
        used = nowcast(history, fit_structure(history)).sources
        signals = [v for name, v in chosen_signals(history).items() if source_of(name) in used]
    counted = len(history.visitors)
    return {
        "target": _without_old_gaps(history)[-CONTEXT_MONTHS:],
        "past_covariates": {str(n): v[:counted][-CONTEXT_MONTHS:] for n, v in enumerate(signals)},
        "future_covariates": {str(n): v[counted:] for n, v in enumerate(signals)},
    }


def _without_old_gaps(history: History) -> np.ndarray:
    """Shown a past collapse, it forecasts the same one again about eight years on."""
    age = np.arange(len(history.visitors))[::-1]
    hidden = ((age - GAPS_SHOWN) / 12).clip(0, 1)
    return history.visitors * np.exp(-hidden * (0 if history.gaps is None else history.gaps))


@cache
def load_pipeline(weights: str) -> Any:
    """The loaded model, or why there is none: a worker finds out either only once."""
    try:
        folder = _folder(weights)
        import torch
        from chronos import Chronos2Pipeline
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        device = "cuda" if torch.cuda.is_available() else "cpu"
        return Chronos2Pipeline.from_pretrained(folder, device_map=device)
    except Exception as error:  # the hub's client raises those of whichever HTTP library it uses
        return (
            f"the weights {weights!r} cannot be had ({type(error).__name__}): connect to the "
            "model hub once, or set `weights` to a folder that holds them"
        )


def _folder(weights: str) -> Path:
    from huggingface_hub import model_info, snapshot_download, try_to_load_from_cache

    if Path(weights).is_dir():
        return Path(weights)
    revision = REVISIONS.get(weights)
    cached = try_to_load_from_cache(weights, "model.safetensors", revision=revision)
    if isinstance(cached, str):
        return Path(cached).parent
    model_info(
        weights, revision=revision, timeout=HUB_PATIENCE
    )  # a download would retry for minutes
    return Path(
        snapshot_download(weights, revision=revision, allow_patterns=["*.json", "*.safetensors"])
    )
