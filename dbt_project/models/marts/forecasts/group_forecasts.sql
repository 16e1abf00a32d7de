select
    forecasts.destination as group_key,
    forecasts.month,
    {{ quantiles('forecasts') }},
    standings.is_stale
from {{ source('store', 'forecasts') }} as forecasts
inner join {{ ref('int_standings') }} as standings
    on
        forecasts.destination = standings.destination
        and forecasts.run_id = standings.forecast_run_id
where forecasts.is_group
order by forecasts.destination, forecasts.month
