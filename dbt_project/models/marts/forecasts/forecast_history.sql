select
    forecasts.run_id,
    forecasts.destination,
    forecasts.month,
    {{ quantiles('forecasts') }},
    publications.as_of,
    forecasts.origin,
    forecasts.horizon,
    publications.is_replay,
    publications.is_withdrawn
from {{ source('store', 'forecasts') }} as forecasts
inner join {{ ref('stg_publications') }} as publications on forecasts.run_id = publications.run_id
where not forecasts.is_group
order by forecasts.run_id, forecasts.destination, forecasts.month
