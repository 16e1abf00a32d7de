select
    years.destination,
    years.year,
    {{ quantiles('years') }},
    years.counted_visitors,
    years.counted_months,
    years.missing_months,
    years.previous_year_visitors,
    years.growth,
    years.is_stale
from {{ ref('int_annual_forecasts') }} as years
where not years.is_group
order by years.destination, years.year
