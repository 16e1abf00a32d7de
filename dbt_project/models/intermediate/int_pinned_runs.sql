-- For each pin, the run whose forecast of each destination and group stood then.
select
    pins.pin,
    forecasts.destination,
    arg_min(forecasts.run_id, forecasts.recency) as run_id,
    arg_min(forecasts.forecast_run_id, forecasts.recency) as forecast_run_id
from {{ ref('pins') }} as pins
inner join {{ ranked_forecasts() }} as forecasts
    on
        pins.is_replay = forecasts.is_replay
        and pins.as_of >= forecasts.as_of
        and pins.run_id >= forecasts.run_id
inner join {{ source('settings', 'destinations') }} as places
    on forecasts.destination = places.destination
group by pins.pin, forecasts.destination
