select
    years.destination as group_key,
    years.year,
    {{ quantiles('years') }},
    years.counted_visitors,
    years.counted_months,
    years.missing_months,
    years.previous_year_visitors,
    years.growth,
    years.is_stale
from {{ ref('int_annual_forecasts') }} as years
where years.is_group
order by years.destination, years.year
