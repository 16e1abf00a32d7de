-- From the month after the last count through the last month that its run promised, with no gap.
select
    forecasts.destination,
    min(forecasts.month) as first_forecast_month,
    max(forecasts.month) as last_forecast_month
from {{ ref('forecasts') }} as forecasts
inner join {{ ref('int_standings') }} as standings on forecasts.destination = standings.destination
group by forecasts.destination, standings.origin, standings.last_month
having
    min(forecasts.month) != standings.origin + interval 1 month
    or max(forecasts.month) != standings.last_month
    or count(*) != date_diff('month', standings.origin, max(forecasts.month))
