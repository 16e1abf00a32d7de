select
    totals.destination as key,
    totals.period,
    totals.year,
    totals.is_group,
    {{ quantiles('totals') }},
    totals.forecast / nullif(totals.previous_year_visitors, 0) - 1 as growth,
    totals.forecast / nullif(totals.base_year_visitors, 0) as share_of_base_year,
    totals.target,
    totals.target_probability,
    totals.first_month,
    totals.last_month,
    totals.counted_visitors,
    totals.counted_months,
    totals.missing_months,
    totals.previous_year_visitors,
    totals.base_year_visitors,
    standings.is_stale
from {{ standing('period_forecasts', 'store') }} as totals
inner join {{ ref('int_standings') }} as standings on totals.destination = standings.destination
order by totals.destination, totals.period, totals.year
