"""Visitor counts from Eurostat's JSON-stat API."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from warehouse.errors import HighseasonError
from warehouse.features import FeatureKind
from warehouse.http.client import Url
from warehouse.sources.source import Context, Download, Request, Source
from warehouse.sources.totals import sum_parts
from warehouse.toml_table import Month

Selection = Mapping[str, Sequence[str]]  # the codes asked for, by dimension
Airport = Annotated[str, Field(pattern=r"^[A-Z]{2}_[A-Z0-9]{4}$")]  # country and ICAO code

# Eurostat has moved the history between these two codes for "total". The first is preferred.
TOTAL_CODES = ("TOTAL", "TOT")
NON_ISO_COUNTRIES = {"GR": "EL", "GB": "UK"}


def read_cube(cube: dict[str, Any], selection: Selection) -> pd.DataFrame:
    """A row for each cell that has a value: its codes, `time` as a month, and `value`."""
    values = cube["value"]
    cells = dict(enumerate(values)) if isinstance(values, list) else values
    if not cells:
        return pd.DataFrame(columns=[*selection, "time", "value"])
    positions = np.unravel_index([int(position) for position in cells], cube["size"])
    table = pd.DataFrame({"value": np.array(list(cells.values()), dtype=float)})
    for name, along in zip(cube["id"], positions, strict=True):
        index = cube["dimension"][name]["category"]["index"]
        codes = index if isinstance(index, list) else sorted(index, key=index.get)
        # A dimension that we do not know is harmless as long as it has a single code.
        if name != "time" and (extra := set(codes) - set(selection.get(name, codes[:1]))):
            raise HighseasonError(
                f"Eurostat sent {name} = {min(extra)}, which was not asked for, so the dataset "
                "has changed shape; give the counts as a file until highseason is updated"
            )
        table[name] = np.array(codes, dtype=object)[along]
    table["time"] = pd.to_datetime(table["time"], format="%Y-%m").dt.to_period("M")
    return table.dropna()[[*selection, "time", "value"]]


class _Eurostat(Source):
    url: Url = "https://ec.europa.eu/eurostat/api/dissemination"
    since: Month | None = None

    @property
    def provider(self) -> str:
        return "Eurostat"

    def _ask(
        self, dataset: str, selection: Selection, context: Context
    ) -> tuple[pd.DataFrame, bytes]:
        site = context.web.site(self.provider, self.url)
        since = {"sinceTimePeriod": self.since} if self.since else {}
        reply = site.request(
            f"{self.url.rstrip('/')}/statistics/1.0/data/{dataset}",
            {"format": "JSON", "lang": "EN", **selection, **since},
            expect=(400, 404, 413),
        )
        cube = reply.json_object()
        try:
            if "error" in cube:
                label = " ".join(cube["error"][0]["label"].split())[:200]
                raise HighseasonError(
                    f"Eurostat gave no {dataset} data ({label}); check the codes and `url`"
                )
            if "warning" in cube and "value" not in cube:
                raise HighseasonError(f"Eurostat is still preparing {dataset}; run again later")
            cells = read_cube(cube, selection)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise site.unreadable(reply) from None
        return cells[cells["time"] < pd.Period(context.today, "M")], reply.body


def _no_counts(subject: str) -> HighseasonError:
    return HighseasonError(
        f"Eurostat has no counts for {subject}; check the code, which Eurostat may have renamed"
    )


class EurostatAirports(_Eurostat):
    """International passengers arriving at a city's airports."""

    airports: tuple[Airport, ...] = Field(min_length=1)
    closed: dict[Airport, tuple[Month, ...]] = Field(default_factory=dict)
    lag: int = Field(default=6, ge=0, le=18)

    @model_validator(mode="after")
    def _check_airports(self) -> Self:
        if len(set(self.airports)) < len(self.airports):
            raise ValueError("an airport is listed twice; list each once")
        if strangers := set(self.closed) - set(self.airports):
            raise ValueError(f"`closed` names {min(strangers)}, which is not in `airports`")
        return self

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        selection = {
            "freq": ["M"],
            "unit": ["PAS"],
            "tra_meas": ["PAS_CRD_ARR"],
            "tra_cov": ["INTL"],
            "schedule": TOTAL_CODES,
            "rep_airp": self.airports,
        }
        cells, payload = self._ask("avia_paoa", selection, context)
        if silent := set(self.airports) - set(cells["rep_airp"]):
            raise _no_counts(f"the airport {min(silent)}")
        counts = (
            cells.sort_values("schedule", key=lambda codes: codes.map(TOTAL_CODES.index))
            .drop_duplicates(["time", "rep_airp"])
            .pivot(index="time", columns="rep_airp", values="value")
        )
        yield Download(FeatureKind.VISITORS.value, sum_parts(counts, self.closed), payload)


class EurostatAccommodation(_Eurostat):
    """Guests of a country's hotels, holiday homes and camp sites."""

    accommodation: Literal["arrivals", "nights"]
    geo: str | None = Field(default=None, pattern=r"^[A-Z0-9_]+$")
    residence: Literal["foreign", "domestic", "all"] = "foreign"
    lag: int = Field(default=3, ge=0, le=18)

    def fetch(self, request: Request, context: Context) -> Iterator[Download]:
        geo = self.geo or request.country
        if not geo:
            raise HighseasonError(
                f"Eurostat needs a place; set `country` for {request.destination}"
            )
        geo = NON_ISO_COUNTRIES.get(geo, geo)
        selection = {
            "freq": ["M"],
            "c_resid": [{"foreign": "FOR", "domestic": "DOM", "all": "TOTAL"}[self.residence]],
            "unit": ["NR"],
            "nace_r2": ["I551-I553"],
            "geo": [geo],
        }
        dataset = {"arrivals": "tour_occ_arm", "nights": "tour_occ_nim"}[self.accommodation]
        cells, payload = self._ask(dataset, selection, context)
        if cells.empty:
            raise _no_counts(f"{self.accommodation} in {geo}")
        counts = cells.set_index("time")["value"]
        counts = counts.reindex(pd.period_range(counts.index.min(), counts.index.max()))
        yield Download(FeatureKind.VISITORS.value, counts, payload)
