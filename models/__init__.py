"""Forecasters, text models, backtests and the ensemble: arrays and frames in and out."""

import gc
import os

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

# Importing torch, Prefect or dbt makes millions of lasting objects, and at the default threshold a
# quarter of the time goes to searching them for garbage.
gc.set_threshold(100_000)
