"""Monthly COVID-19 cases, from the World Health Organization's file of all countries."""

from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from warehouse.errors import HighseasonError
from warehouse.features import FeatureKind
from warehouse.http.client import Url
from warehouse.http.unpack import read_file, unpack
from warehouse.sources.records import MissingColumnError, read_counts, read_days, read_records
from warehouse.sources.source import Context, Download, Request, Source

DAILY_FILE = (
    "https://srhdpeuwpubsa.blob.core.windows.net/whdh/COVID/WHO-COVID-19-global-daily-data.csv"
)
HEADINGS = {"day": ["Date_reported"], "country": ["Country_code"], "cases": ["New_cases"]}
FIRST_REPORTS_BY = pd.Timestamp("2020-01-05")  # WHO's first reports; their month is whole


def read_reports(data: bytes, name: str, date_format: str | None = None) -> pd.DataFrame:
    """A row for each report: day, country and cases."""
    # Some copies have damaged country names, which we do not use.
    text = TextIOWrapper(BytesIO(data), "utf-8-sig", "replace", newline="")
    try:
        reports, _ = read_records(text, HEADINGS, name)
    except MissingColumnError as error:
        raise HighseasonError(
            f"{error}; point `url` or `file` at WHO's CSV file of cases by date and country"
        ) from None
    reports["day"] = read_days(reports["day"], name, date_format)
    reports["cases"] = read_counts(reports["cases"], name)
    return reports


def monthly_cases(reports: pd.Series, this_month: pd.Period) -> pd.Series:
    """Sum one country's daily or weekly reports, indexed by day, over whole months.

    A month is NaN if it lacks one of its rows, or if all of them are empty.
    """
    reports = reports.sort_index()
    first, last = reports.index[[0, -1]]
    step = reports.index.to_series().diff().min() if len(reports) > 1 else pd.Timedelta(days=1)
    first_month = first.to_period("M")
    if first > FIRST_REPORTS_BY:
        first_month = (first - step).to_period("M") + 1
    last_month = min((last + step).to_period("M"), this_month) - 1
    due = pd.date_range(first, last, freq=step)
    totals = reports.groupby(reports.index.to_period("M")).sum(min_count=1)
    totals = totals.drop(due.difference(reports.index).to_period("M"), errors="ignore")
    return totals.reindex(pd.period_range(first_month, last_month, freq="M"))


class WhoCases(Source):
    url: Url = DAILY_FILE
    file: Path | None = None
    date_format: str | None = None
    lag: int = Field(default=1, ge=0, le=18)

    @model_validator(mode="after")
    def _check_one_origin(self) -> Self:
        if self.file and self.url != DAILY_FILE:
            raise ValueError("give either `url` or `file`, not both")
        return self

    @property
    def provider(self) -> str:
        return self.file.name if self.file else "WHO"

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        if not request.country:
            raise HighseasonError(f"cases are by country; set `country` for {request.destination}")
        origin = (WhoCases, self.url, self.file, self.date_format)
        payload, everyone = context.once(origin, lambda: self._load(context))
        reports = everyone[everyone["country"] == request.country].drop_duplicates()
        if reports["cases"].isna().all():
            raise HighseasonError(
                f"{self.provider} reports no cases for {request.country!r}; "
                "check `country`, or leave cases out"
            )
        if not (repeated := reports["day"][reports["day"].duplicated()]).empty:
            raise HighseasonError(
                f"{self.provider} has different counts for {request.country} on "
                f"{repeated.iloc[0]:%Y-%m-%d}; use a file with one row for each day and country"
            )
        cases = monthly_cases(reports.set_index("day")["cases"], pd.Period(context.today, "M"))
        if cases.isna().all():
            raise HighseasonError(
                f"{self.provider} has no whole month for {request.country}; use the full file"
            )
        yield Download(FeatureKind.CASES.value, cases, payload)

    def _load(self, context: Context) -> tuple[bytes, pd.DataFrame]:
        limit_mb = context.web.settings.size_limit_mb
        if self.file:
            payload = read_file(context.folder / self.file, limit_mb)
        else:
            payload = context.web.site(self.provider, self.url).request(self.url).body
        name = self.file.name if self.file else "the reply from WHO"
        return payload, read_reports(unpack(payload, limit_mb, name), name, self.date_format)
