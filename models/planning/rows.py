"""Outlooks, paths and events as long tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models.backtest.forecast_rows import ENSEMBLE
from models.planning.adjustment import Adjusted
from models.planning.totals import Outlook
from models.quantiles import COLUMNS, MEDIAN

# A published value takes up to about four bytes, so this keeps a large project's under 60 MB.
MOST_PATH_VALUES = 12_000_000


def month_rows(
    key: str, origin: pd.Period, quantiles: np.ndarray, **columns: object
) -> pd.DataFrame:
    """A row for each month after the origin. A group has none where a member reported none."""
    horizon = np.arange(len(quantiles)) + 1
    rows = pd.DataFrame(
        {
            "destination": key,
            "origin": _dates(np.full(len(horizon), origin.ordinal)),
            "month": _dates(origin.ordinal + horizon),
            "horizon": horizon,
            "forecast": quantiles[:, MEDIAN],
            **dict(zip(COLUMNS, quantiles.T, strict=True)),
            **columns,
        }
    )
    return rows[rows.forecast.notna()]


def count_rows(key: str, outlook: Outlook, first: pd.Period) -> pd.DataFrame:
    counts = outlook.counts[first:]
    months = _dates(counts.index.asi8)
    return pd.DataFrame({"destination": key, "month": months, "visitors": counts.to_numpy()})


def path_rows(outlooks: Mapping[str, Outlook], first: int) -> list[pd.DataFrame]:
    """A row for each month from the ordinal `first`, with as many paths as there is room for."""
    months = {
        key: np.arange(max(first, outlook.start.ordinal), outlook.end.ordinal + 1)
        for key, outlook in outlooks.items()
    }
    count = MOST_PATH_VALUES // sum(map(len, months.values()))
    tables = []
    for key, outlook in outlooks.items():
        known = months[key][np.isfinite(outlook.line_at(months[key]))]
        values = np.ascontiguousarray(outlook.paths_at(known)[:count].T, np.float32)
        tables.append(
            pd.DataFrame({"destination": key, "month": _dates(known), "visitors": list(values)})
        )
    return tables


def event_components(key: str, forecast: Adjusted) -> pd.DataFrame:
    """The part of the forecast that events make, so that its components still add up."""
    months = _dates(forecast.history.future.asi8)
    labels = {"destination": key, "model": ENSEMBLE, "kind": "component", "term": "events"}
    return pd.DataFrame(labels | {"month": months, "value": forecast.effect})


def _dates(ordinals: np.ndarray) -> np.ndarray:
    return ordinals.astype("datetime64[M]").astype("datetime64[s]")
