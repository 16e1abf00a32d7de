"""pytorch-forecasting's side of tft_speed.py, which runs this in the peer's own environment.

Reads a job as JSON on stdin, and writes its medians and CPU seconds to the file that it names.
"""

import json
import logging
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from lightning.pytorch import Trainer
from pytorch_forecasting import QuantileLoss, TemporalFusionTransformer, TimeSeriesDataSet


def dataset(windows: dict, time_steps: int) -> TimeSeriesDataSet:
    """Each window is a series of its own, so the peer sees the very numbers that we see."""
    past = np.array(windows["past"])[:, :, -time_steps:]
    ahead = np.concatenate([np.array(windows["target"])[:, None], windows["known"]], axis=1)
    values = np.concatenate([past, ahead], axis=2)
    _, inputs, months = values.shape
    known = [f"known_{number}" for number in range(1, inputs)]
    frame = pd.DataFrame(values.swapaxes(1, 2).reshape(-1, inputs), columns=["visitors", *known])
    return TimeSeriesDataSet(
        frame.assign(window=frame.index // months, month=frame.index % months, destination="one"),
        time_idx="month",
        target="visitors",
        group_ids=["window"],
        max_encoder_length=time_steps,
        max_prediction_length=months - time_steps,
        static_categoricals=["destination"],
        time_varying_known_reals=known,
        time_varying_unknown_reals=["visitors"],
        target_normalizer=None,
        scalers=dict.fromkeys(known),
    )


def fit(candidate: dict, job: dict) -> tuple[list, float]:
    """Building the data sets is not timed, and logs and checkpoints are off."""
    training = dataset(job["training"], candidate["time_steps"])
    validation = dataset(job["validation"], candidate["time_steps"])
    held_out, _ = next(iter(validation.to_dataloader(train=False, batch_size=len(validation))))
    torch.manual_seed(candidate["seed"])
    started = time.process_time()
    network = TemporalFusionTransformer.from_dataset(
        training,
        learning_rate=candidate["learning_rate"],
        hidden_size=candidate["hidden_size"],
        attention_head_size=candidate["attention_heads"],
        hidden_continuous_size=candidate["continuous_size"],
        dropout=job["dropout"],
        loss=QuantileLoss(job["levels"]),
        output_size=len(job["levels"]),
        optimizer="adam",
        logging_metrics=torch.nn.ModuleList(),
    )
    Trainer(
        accelerator="cpu",
        max_steps=job["steps"],
        gradient_clip_val=job["gradient_norm"],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    ).fit(network, training.to_dataloader(train=True, batch_size=candidate["windows_per_batch"]))
    with torch.no_grad():
        medians = network.eval()(held_out).prediction[..., job["levels"].index(0.5)]
    return medians.tolist(), time.process_time() - started


def main() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    job = json.load(sys.stdin)
    fit(job["candidates"][0], job | {"steps": 1})  # warm up
    medians, seconds = zip(*(fit(candidate, job) for candidate in job["candidates"]), strict=True)
    Path(job["output"]).write_text(json.dumps({"medians": medians, "seconds": sum(seconds)}))


if __name__ == "__main__":
    main()
