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
    "scenarios": """
        select destination, scenario, sum(difference) as difference
        from scenario_forecasts group by all order by scenario
    """,
    "sources": "from source_status order by source != 'visitors', source",
}


class Publication:
    def __init__(self, published: duckdb.DuckDBPyConnection, limit: int | None = None) -> None:
        def rows(query: str, *parameters: object) -> list[Row]:
            result = published.execute(query, parameters)
            columns = [column[0] for column in result.description]
            return [Row(**dict(zip(columns, row, strict=True))) for row in result.fetchall()]

        self.places = rows("from destinations order by lower(name), destination limit ?", limit)
        self.groups = rows(
            "from group_annual_forecasts join (select distinct group_key, name from groups) "
            "using (group_key) order by name, year"
        )
        [self.shown] = rows(
            "select max(as_of) as as_of, max(year(month)) as year, bool_or(is_replay) as is_replay,"
            " bool_or(is_simulated) as is_simulated from forecasts"
        )
        keys = [place.destination for place in self.places]
        for name, query in QUERIES.items():
            by_destination = defaultdict(list)
            for row in rows(f"from ({query}) where list_contains(?, destination)", keys):
                by_destination[row.destination].append(row)
            for place in self.places:
                setattr(place, name, by_destination[place.destination])
