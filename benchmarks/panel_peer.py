"""The peers' side of panel.py: python panel_peer.py PEER JOB.json OUTPUT.json

Each peer is given the raw counts. The result is by series, month ahead and decile.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

DECILES = [step / 10 for step in range(1, 10)]


def auto_ets(series: list[pd.Series], horizon: int, weights: str) -> list[np.ndarray]:
    from statsforecast.models import AutoETS

    widths = [20, 40, 60, 80]
    deciles = [*(f"lo-{w}" for w in reversed(widths)), "mean", *(f"hi-{w}" for w in widths)]
    forecasts = []
    for counts in series:
        gap_free = counts.interpolate(limit_direction="both").to_numpy()
        result = AutoETS(season_length=12).forecast(gap_free, horizon, level=widths)
        forecasts.append(pd.DataFrame(result)[deciles].to_numpy())
    return forecasts


def autogluon(series: list[pd.Series], horizon: int, weights: str) -> list[np.ndarray]:
    """The members of its medium_quality preset, with Chronos-2 as the pretrained one."""
    from autogluon.timeseries import TimeSeriesDataFrame, TimeSeriesPredictor

    panel = pd.concat(dict(enumerate(series)), names=["item_id", "timestamp"]).to_frame("target")
    members = {
        "SeasonalNaive": {},
        "ETS": {},
        "Theta": {},
        "RecursiveTabular": {},
        "DirectTabular": {},
        "Chronos2": {"model_path": weights},
    }
    with TemporaryDirectory() as folder:
        predictor = TimeSeriesPredictor(
            path=folder, prediction_length=horizon, freq="MS", eval_metric="SQL", verbosity=0
        )
        predictor.fit(TimeSeriesDataFrame(panel), hyperparameters=members, random_seed=0)
        result = pd.DataFrame(predictor.predict(TimeSeriesDataFrame(panel)))
    return [result.loc[item, list(map(str, DECILES))].to_numpy() for item in range(len(series))]


if __name__ == "__main__":
    peer = {"AutoETS": auto_ets, "AutoGluon": autogluon}[sys.argv[1]]
    job = json.loads(Path(sys.argv[2]).read_text())
    series = [
        pd.Series(counts, pd.date_range(end=job["origin"], periods=len(counts), freq="MS"))
        for counts in job["counts"]
    ]
    forecasts = peer(series, job["horizon"], job["weights"])
    Path(sys.argv[3]).write_text(json.dumps(forecasts, default=np.ndarray.tolist))
