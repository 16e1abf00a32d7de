"""The accuracy scores that the benchmarks print."""

import numpy as np
import pandas as pd

from models.quantiles import COLUMNS, MEDIAN, quantile_loss


def monthly_scores(past: np.ndarray, actual: np.ndarray, forecast: pd.DataFrame) -> pd.DataFrame:
    """One row for each counted month ahead. `forecast` has the columns q10 to q90.

    MASE and quantile loss are in units of the past's mean absolute change over twelve months, and
    NaN where it has none. MAPE is NaN where the count is zero.
    """
    is_counted = np.isfinite(actual)
    actual = actual[is_counted]
    quantiles = forecast.reindex(columns=COLUMNS).to_numpy()[is_counted]
    deciles = quantiles[:, 1:-1]
    if not np.isfinite(deciles).all():
        raise ValueError("a counted month has no forecast")
    scale = pd.Series(past).diff(12).abs().mean() or np.nan
    errors = np.abs(actual - quantiles[:, MEDIAN])
    return pd.DataFrame(
        {
            "MASE": errors / scale,
            "Quantile loss": quantile_loss(quantiles, actual) / scale,
            "MAPE": 100 * errors / np.where(actual > 0, actual, np.nan),
            "80% coverage": (deciles[:, 0] <= actual) & (actual <= deciles[:, -1]),
        }
    )
