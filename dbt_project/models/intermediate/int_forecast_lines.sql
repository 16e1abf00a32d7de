-- What each run held of each destination's months: its recent counts, then its forecasts.
{{ config(materialized='view') }}

select
    run_id,
    destination,
    month,
    visitors,
    null::double as model_forecast,
    null::double as event_factor,
    false as is_forecast
from {{ source('store', 'forecast_counts') }}
union all
select
    outcomes.run_id,
    outcomes.destination,
    forecasts.month,
    forecasts.forecast as visitors,
    forecasts.model_forecast,
    forecasts.event_factor,
    true as is_forecast
from {{ source('store', 'outcomes') }} as outcomes
inner join {{ ref('stg_forecasts') }} as forecasts
    on outcomes.destination = forecasts.destination and outcomes.forecast_run_id = forecasts.run_id
