select
    forecasts.destination as group_key,
    forecasts.month,
    {{ quantiles('forecasts') }},
    forecasts.is_stale,
    forecasts.model_forecast,
    forecasts.previous_forecast,
    forecasts.change,
    forecasts.origin,
    forecasts.horizon,
    forecasts.is_nowcast,
    forecasts.as_of,
    forecasts.run_id
from {{ ref('int_forecasts') }} as forecasts
where forecasts.is_group
order by forecasts.destination, forecasts.month
