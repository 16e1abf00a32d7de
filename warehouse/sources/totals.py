"""A destination's count as the sum of its parts, such as a city's airports."""

from collections.abc import Mapping, Sequence

import pandas as pd

from warehouse.errors import HighseasonError
from warehouse.toml_table import nearest


def sum_parts(parts: pd.DataFrame, closed: Mapping[str, Sequence[str]]) -> pd.Series:
    """Add the columns, over every month from the first row to the last.

    A month in which a part is missing has no total, unless `closed` lists it for that part.
    A count that was reported for such a month is kept.
    """
    if len(parts):
        parts = parts.reindex(pd.period_range(parts.index.min(), parts.index.max(), freq="M"))
    parts = parts.astype(float)
    for name, months in closed.items():
        if name not in parts:
            raise HighseasonError(
                f"`closed` names {name!r}, which is not among the series that are counted; "
                f"did you mean {nearest(name, parts.columns)!r}?"
            )
        is_declared = parts.index.isin(pd.PeriodIndex(list(months), freq="M"))
        parts.loc[is_declared & parts[name].isna(), name] = 0.0
    return parts.sum(axis="columns", skipna=False)
