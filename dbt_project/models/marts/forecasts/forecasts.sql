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
    previous.forecast as previous_forecast,
    forecasts.forecast - previous.forecast as change,
    forecasts.origin,
    forecasts.horizon,
    forecasts.month < date_trunc('month', standings.as_of) as is_nowcast,
    forecasts.horizon <= coalesce(tested.longest_horizon, 0) as is_backtested,
    standings.counted_months < 24 as is_short_history,
    standings.is_stale,
    standings.is_replay,
    run.is_simulated,
    standings.as_of,
    standings.forecast_run_id as run_id
from {{ source('store', 'forecasts') }} as forecasts
cross join {{ source('settings', 'run') }} as run
inner join {{ ref('int_standings') }} as standings
    on
        forecasts.destination = standings.destination
        and forecasts.run_id = standings.forecast_run_id
left join {{ source('store', 'forecasts') }} as previous
    on
        forecasts.destination = previous.destination
        and forecasts.month = previous.month
        and standings.previous_forecast_run_id = previous.run_id
left join tested on forecasts.destination = tested.destination
where not forecasts.is_group
order by forecasts.destination, forecasts.month
