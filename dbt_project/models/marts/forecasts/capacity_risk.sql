select
    risk.destination,
    risk.month,
    risk.capacity,
    forecasts.forecast,
    risk.probability,
    risk.expected_excess
from {{ standing('capacity_risk') }} as risk
inner join {{ ref('forecasts') }} as forecasts
    on risk.destination = forecasts.destination and risk.month = forecasts.month
order by risk.destination, risk.month
