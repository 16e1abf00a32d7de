"""The published tables, sorted by destination."""

from collections import defaultdict
from types import SimpleNamespace

import duckdb

Row = SimpleNamespace
YEARS_SHOWN = 5

# Each becomes a list on every place, and must select `destination`.
QUERIES = {
    "counts": f"""
        select destination, month, visitors from visitors
        qualify month > max(month) over (partition by destination) - interval {YEARS_SHOWN} years
        order by month
    """,
    "forecasts": """
        select destination, month, forecasts.forecast, q05, q10, q90, q95, change, is_nowcast,
            is_backtested, capacity, probability, expected_excess
        from forecasts left join capacity_risk using (destination, month) order by month
    """,
    "years": "from annual_forecasts order by year",
    "models": """
        select destination, model, mape, mase, coverage_80, skill, origins, weight,
            is_reconstructed, is_biased
        from (from backtest_metrics where horizon_band = 'all')
        full join (
            select destination, model, avg(weight) as weight from model_forecasts group by all
        ) using (destination, model)
        order by mae, model
    """,
    "record": """
        select * from (
            from track_record qualify row_number() over (
                partition by destination, month order by as_of desc, run_id desc
            ) = 1
        ) qualify row_number() over (partition by destination order by month desc) <= 12
        order by month
    """,
    "drivers": """
        select destination, model, term, list(value order by month) as amounts
        from explanations semi join forecasts using (destination, month)
        where kind = 'component' group by all order by model, term
    """,
    "importances": """
        select destination, model, kind, list((term, value) order by
            case when kind like '%input' then -value end, length(term), term
        ) as terms
        from explanations where kind != 'component' group by all order by model desc, kind desc
    """,
    "signal_values": "from signal_value order by gain desc",
    "topics": """
        select destination, topic, any_value(top_words) as top_words, avg(share) as share
        from (
            from topics qualify month > max(month) over (partition by destination) - interval 1 year
        )
        group by all order by share desc
    """,
    "disruptions": "from disruptions order by first_month",
    "notes": "from forecast_notes order by needs_attention desc, kind, note",
    "events": "from events order by first_month, event",
    "scenarios": """
        select destination, scenario, sum(difference) as difference
        from scenario_forecasts group by all order by scenario
    """,
    "sources": "from source_status order by source != 'visitors', source",
}
# A rollback may bring back a publication of the first release, which lacks these.
ADDED_TABLES = {"notes": "forecast_notes", "events": "events"}


class Publication:
    def __init__(self, published: duckdb.DuckDBPyConnection, limit: int | None = None) -> None:
        def rows(query: str, *parameters: object) -> list[Row]:
            result = published.execute(query, parameters)
            columns = [column[0] for column in result.description]
            return [Row(**dict(zip(columns, row, strict=True))) for row in result.fetchall()]

        self.places = rows("from destinations order by lower(name), destination limit ?", limit)
        [self.shown] = rows(
            "select max(as_of) as as_of, year(max(as_of)) + 1 as year,"
            " bool_or(is_replay) as is_replay, bool_or(is_simulated) as is_simulated from forecasts"
        )
        self.groups = rows(
            "from (select distinct * exclude (destination) from groups) "
            "left join (from group_annual_forecasts where year = ?) using (group_key) "
            "order by name",
            self.shown.year,
        )
        tables = {table.name for table in rows("show tables")}
        keys = [place.destination for place in self.places]
        for name, query in QUERIES.items():
            by_destination = defaultdict(list)
            if name in ADDED_TABLES and ADDED_TABLES[name] not in tables:
                query = "select null::varchar as destination"
            for row in rows(f"from ({query}) where list_contains(?, destination)", keys):
                by_destination[row.destination].append(row)
            for place in self.places:
                setattr(place, name, by_destination[place.destination])
