with pinned as (
    select
        runs.pin,
        totals.*
    from {{ ref('int_pinned_runs') }} as runs
    inner join {{ source('store', 'period_forecasts') }} as totals
        on runs.destination = totals.destination and runs.run_id = totals.run_id
),

counted as (
    select
        pinned.pin,
        pinned.destination,
        pinned.period,
        pinned.year,
        sum(actuals.visitors) as visitors
    from pinned
    inner join {{ ref('int_actuals') }} as actuals
        on
            pinned.destination = actuals.destination
            and actuals.month between pinned.first_month and pinned.last_month
    group by pinned.pin, pinned.destination, pinned.period, pinned.year
    having count(*) = any_value(date_diff('month', pinned.first_month, pinned.last_month)) + 1
)

select
    pinned.pin,
    pinned.destination as key,
    pinned.period,
    pinned.year,
    pinned.is_group,
    pinned.forecast as pinned_forecast,
    pinned.q10 as pinned_q10,
    pinned.q90 as pinned_q90,
    coalesce(counted.visitors, totals.forecast) as latest,
    coalesce(counted.visitors, totals.forecast) - pinned.forecast as change,
    counted.visitors is not null as is_counted
from pinned
left join {{ ref('period_forecasts') }} as totals
    on
        pinned.destination = totals.key
        and pinned.period = totals.period
        and pinned.first_month = totals.first_month
        and pinned.last_month = totals.last_month
left join counted
    on
        pinned.pin = counted.pin
        and pinned.destination = counted.destination
        and pinned.period = counted.period
        and pinned.year = counted.year
order by pinned.pin, pinned.destination, pinned.period, pinned.year
