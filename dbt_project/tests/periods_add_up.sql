-- A period's total is its counts so far plus its months' forecasts.
select
    totals.key,
    totals.period,
    totals.year
from {{ ref('period_forecasts') }} as totals
inner join {{ ref('int_forecasts') }} as months
    on
        totals.key = months.destination
        and months.month between totals.first_month and totals.last_month
group by totals.key, totals.period, totals.year, totals.forecast, totals.counted_visitors
having
    abs(totals.forecast - totals.counted_visitors - sum(months.forecast)) > 1e-6 * totals.forecast
