"""statsforecast's side of model_speed.py. Prints the CPU seconds of a forecast and a backtest."""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS


def frame(series: list[list[float]]) -> pd.DataFrame:
    parts = (
        pd.DataFrame({"unique_id": n, "ds": range(len(y)), "y": y}) for n, y in enumerate(series)
    )
    return pd.concat(parts)


job = json.loads(Path(sys.argv[1]).read_text())
every, sample = frame(job["all"]), frame(job["sample"])
peer = StatsForecast([AutoETS(season_length=12)], freq=1, n_jobs=1)
peer.forecast(df=frame(job["all"][:1]), h=24)  # warm up
began = time.process_time()
peer.forecast(df=every, h=24, level=[80])
between = time.process_time()
peer.cross_validation(df=sample, h=12, n_windows=int(sys.argv[2]), level=[80])
print(json.dumps([between - began, time.process_time() - between]))
