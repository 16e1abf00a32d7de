"""Made-up feature versions, as dbt would build them."""

import numpy as np
import pandas as pd

from tests.models.made_up import START


def versions_of(feature, values, lag=0):
    months = pd.period_range(START, periods=len(values))
    return pd.DataFrame(
        {
            "destination": "made_up",
            "feature": feature,
            "month": months.to_timestamp(),
            "value": np.asarray(values, float),
            "is_closed": False,
            "known_from": (months + 1 + lag).to_timestamp(),
            "known_until": pd.NaT,
        }
    )
