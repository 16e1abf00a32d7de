-- The standing forecast of each destination and group, beside that of the month before.
select
    forecasts.destination,
    forecasts.is_group,
    forecasts.month,
    {{ quantiles('forecasts') }},
    forecasts.model_forecast,
    previous.forecast as previous_forecast,
    forecasts.forecast - previous.forecast as change,
    forecasts.origin,
    forecasts.horizon,
    forecasts.run_id,
    forecasts.month < date_trunc('month', standings.as_of) as is_nowcast,
    standings.counted_months,
    standings.is_stale,
    standings.is_replay,
    standings.as_of
from {{ ref('stg_forecasts') }} as forecasts
inner join {{ ref('int_standings') }} as standings
    on
        forecasts.destination = standings.destination
        and forecasts.run_id = standings.forecast_run_id
left join {{ ref('stg_forecasts') }} as previous
    on
        forecasts.destination = previous.destination
        and forecasts.month = previous.month
        and standings.previous_forecast_run_id = previous.run_id
