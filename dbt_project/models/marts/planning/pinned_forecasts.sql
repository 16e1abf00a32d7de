select
    runs.pin,
    pinned.destination as key,
    pinned.month,
    pinned.is_group,
    pinned.forecast as pinned_forecast,
    pinned.q10 as pinned_q10,
    pinned.q90 as pinned_q90,
    coalesce(actuals.visitors, forecasts.forecast) as latest,
    coalesce(actuals.visitors, forecasts.forecast) - pinned.forecast as change,
    actuals.visitors is not null as is_counted
from {{ ref('int_pinned_runs') }} as runs
inner join {{ ref('stg_forecasts') }} as pinned
    on runs.destination = pinned.destination and runs.forecast_run_id = pinned.run_id
left join {{ ref('int_forecasts') }} as forecasts
    on pinned.destination = forecasts.destination and pinned.month = forecasts.month
left join {{ ref('int_actuals') }} as actuals
    on pinned.destination = actuals.destination and pinned.month = actuals.month
order by runs.pin, pinned.destination, pinned.month
