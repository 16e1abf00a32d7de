with tested as (
    select
        destination,
        max(horizon) as longest_horizon
    from {{ ref('backtests') }}
    where model = 'ensemble'
    group by destination
)

select
    forecasts.destination,
    forecasts.month,
    {{ quantiles('forecasts') }},
    forecasts.previous_forecast,
    forecasts.change,
    forecasts.origin,
    forecasts.horizon,
    forecasts.is_nowcast,
    forecasts.horizon <= coalesce(tested.longest_horizon, 0) as is_backtested,
    forecasts.counted_months < 24 as is_short_history,
    forecasts.is_stale,
    forecasts.is_replay,
    run.is_simulated,
    forecasts.as_of,
    forecasts.run_id,
    forecasts.model_forecast
from {{ ref('int_forecasts') }} as forecasts
cross join {{ source('settings', 'run') }} as run
left join tested on forecasts.destination = tested.destination
where not forecasts.is_group
order by forecasts.destination, forecasts.month
