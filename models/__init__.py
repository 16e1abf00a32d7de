"""Forecasters, text models, backtests and the ensemble: arrays and frames in and out."""

import os

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
