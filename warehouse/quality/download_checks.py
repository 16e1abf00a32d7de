"""Great Expectations judges each download before it counts.

All of a source's downloads are judged in one validation, since each costs a fifth of a second.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from warehouse.quality.measurements import LEAP, NewDownload, examine, is_well_formed

ROWS_SHOWN = 5
LIMITS = ("min_value", "max_value")
EVERY_INDEX = {"result_format": "COMPLETE", "return_unexpected_index_query": False}


class Check(NamedTuple):
    name: str
    expectation: str
    arguments: dict[str, Any]
    complaint: str


def _within(column: str, low: float | None, high: float | None) -> tuple[str, dict[str, Any]]:
    return "ExpectColumnValuesToBeBetween", {"column": column, "min_value": low, "max_value": high}


SCHEMA = Check(
    "schema",
    "ExpectColumnValuesToBeInSet",
    {"column": "is_well_formed", "value_set": [True]},
    "it is not a series of numbers by month",
)
ROW_CHECKS = [
    Check("nulls", *_within("missing_share", None, 0.5), "most of its months have no count"),
    Check("range", *_within("beyond_range", 0, 0), "these values or months are impossible"),
    Check(
        "duplicate_months",
        "ExpectCompoundColumnsToBeUnique",
        {"column_list": ["download", "ordinal"]},
        "these months appear twice",
    ),
    Check("shrunken_history", *_within("lost_months", None, 0), "it has lost these months"),
    Check(
        "factor_of_ten",
        *_within("leap", 1 / LEAP, LEAP),
        "these counts are about ten times, or a tenth of, what is usual",
    ),
    Check("false_zeros", *_within("zero_run", None, 5), "a busy keyword drops to zero"),
]


@dataclass(frozen=True)
class Judgement:
    passed: list[str]
    failed: dict[str, str]  # what is wrong, by check
    invalid_months: list[pd.Period]  # never to be used, even if the download is accepted


def judge(downloads: Sequence[NewDownload]) -> list[Judgement]:
    if not downloads:
        return []
    judgements = [Judgement([], {}, []) for _ in downloads]
    shapes = pd.DataFrame({"is_well_formed": [is_well_formed(c.values) for c in downloads]})
    [malformed] = _unexpected_rows(shapes, [SCHEMA])
    for index in malformed.index:
        judgements[index].failed[SCHEMA.name] = SCHEMA.complaint
    readable = {i: c for i, c in enumerate(downloads) if i not in malformed.index}
    if not readable:
        return judgements

    rows = _measured(readable)
    for index in readable:
        judgements[index].passed.append(SCHEMA.name)
    for check, unexpected in zip(ROW_CHECKS, _unexpected_rows(rows, ROW_CHECKS), strict=True):
        offences = dict(list(unexpected.groupby("download")))
        # A measure is null where its check does not apply, and then the check is not listed.
        column = rows[check.arguments.get("column", "ordinal")]
        for index in rows.download[column.notna()].unique():
            if index not in offences:
                judgements[index].passed.append(check.name)
                continue
            judgements[index].failed[check.name] = _complaint(check, offences[index])
            if check.name in ("range", "duplicate_months"):
                judgements[index].invalid_months.extend(_months_of(offences[index]))
    return judgements


def complaints(downloads: Sequence[NewDownload]) -> list[list[str]]:
    """What each well-formed download fails on, by the same limits.

    This does without Great Expectations, whose import takes longer than a small forecast.
    """
    rows = _measured(dict(enumerate(downloads)))
    found: list[list[str]] = [[] for _ in downloads]
    for check in (check for check in ROW_CHECKS if "column" in check.arguments):
        values, low, high = rows[check.arguments["column"]], *map(check.arguments.get, LIMITS)
        for index, offences in rows[values.clip(low, high).ne(values) & values.notna()].groupby(
            "download"
        ):
            found[index].append(_complaint(check, offences))
    return found


def _measured(downloads: Mapping[int, NewDownload]) -> pd.DataFrame:
    tables = [examine(download).assign(download=index) for index, download in downloads.items()]
    return pd.concat(tables, ignore_index=True)


def _complaint(check: Check, offences: pd.DataFrame) -> str:
    return f"{check.complaint}: {_listed(_months_of(offences), offences.value)}"


def _months_of(rows: pd.DataFrame) -> pd.PeriodIndex:
    return pd.PeriodIndex.from_ordinals(rows.ordinal, freq="M")


def _listed(months: pd.PeriodIndex, values: pd.Series) -> str:
    items = [
        f"{month}" if pd.isna(value) else f"{month} = {value:,.10g}"
        for month, value in zip(months, values, strict=True)
    ]
    more = f" and {len(items) - ROWS_SHOWN} more" if len(items) > ROWS_SHOWN else ""
    return ", ".join(items[-ROWS_SHOWN:]) + more


def _unexpected_rows(frame: pd.DataFrame, checks: Sequence[Check]) -> list[pd.DataFrame]:
    import great_expectations as gx

    batch = _batch_definition().get_batch({"dataframe": frame})
    unexpected = []
    for check in checks:
        expectation = getattr(gx.expectations, check.expectation)(**check.arguments)
        # The other formats stop at a few rows, which would let later downloads pass unseen.
        result = batch.validate(expectation, result_format=EVERY_INDEX).result
        unexpected.append(frame.loc[result["unexpected_index_list"]])
        assert len(unexpected[-1]) == result["unexpected_count"]
    return unexpected


@cache
def _batch_definition() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("downloads").add_dataframe_asset("months")
    return asset.add_batch_definition_whole_dataframe("all")
