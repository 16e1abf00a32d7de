select
    forecasts.run_id,
    forecasts.destination,
    forecasts.month,
    {{ quantiles('forecasts') }},
    publications.as_of,
    forecasts.origin,
    forecasts.horizon,
    publications.is_replay,
    publications.is_withdrawn,
    forecasts.model_forecast,
    forecasts.is_group
from {{ ref('stg_forecasts') }} as forecasts
inner join {{ ref('stg_publications') }} as publications on forecasts.run_id = publications.run_id
order by forecasts.run_id, forecasts.destination, forecasts.month
