select
    scenarios.scenario,
    scenarios.destination,
    scenarios.month,
    {{ quantiles('scenarios') }},
    baseline.forecast as baseline,
    scenarios.forecast - baseline.forecast as difference
from {{ standing('scenario_forecasts') }} as scenarios
inner join {{ ref('forecasts') }} as baseline
    on scenarios.destination = baseline.destination and scenarios.month = baseline.month
order by scenarios.scenario, scenarios.destination, scenarios.month
