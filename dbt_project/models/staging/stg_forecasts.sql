select
    forecasts.run_id,
    forecasts.destination,
    forecasts.is_group,
    forecasts.origin,
    forecasts.month,
    forecasts.horizon,
    {{ quantiles('forecasts') }},
    -- Format 1 had no events.
    coalesce(forecasts.model_forecast, forecasts.forecast) as model_forecast,
    coalesce(forecasts.event_factor, 1) as event_factor
from {{ source('store', 'forecasts') }} as forecasts
