select
    scenarios.scenario,
    baseline.key,
    scenarios.period,
    scenarios.year,
    baseline.is_group,
    {{ quantiles('scenarios') }},
    baseline.forecast as baseline,
    scenarios.forecast - baseline.forecast as difference,
    baseline.target,
    scenarios.target_probability
from {{ standing('scenario_totals') }} as scenarios
inner join {{ ref('period_forecasts') }} as baseline
    on
        scenarios.destination = baseline.key
        and scenarios.period = baseline.period
        and scenarios.year = baseline.year
order by scenarios.scenario, baseline.key, scenarios.period, scenarios.year
