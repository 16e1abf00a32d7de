select
    years.destination,
    years.year,
    {{ quantiles('years') }},
    years.counted_visitors,
    years.counted_months,
    years.missing_months,
    years.previous_year_visitors,
    years.is_group,
    standings.is_stale,
    years.forecast / nullif(years.previous_year_visitors, 0) - 1 as growth
from {{ standing('annual_forecasts') }} as years
inner join {{ ref('int_standings') }} as standings on years.destination = standings.destination
