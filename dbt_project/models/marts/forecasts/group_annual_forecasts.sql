select
    years.key as group_key,
    years.year,
    {{ quantiles('years') }},
    years.counted_visitors,
    years.counted_months,
    years.missing_months,
    years.previous_year_visitors,
    years.growth,
    years.is_stale
from {{ ref('period_forecasts') }} as years
where years.period = 'year' and years.is_group
order by years.key, years.year
