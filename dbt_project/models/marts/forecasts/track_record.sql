select
    history.run_id,
    history.destination,
    history.month,
    {{ quantiles('history') }},
    visitors.visitors as actual,
    history.forecast - visitors.visitors as error,
    100 * abs(history.forecast - visitors.visitors) / nullif(visitors.visitors, 0) as percent_error,
    {{ quantile_loss('history', 'visitors.visitors') }} as quantile_loss,
    visitors.visitors between history.q10 and history.q90 as is_within_80,
    history.as_of,
    history.origin,
    history.horizon,
    history.is_replay,
    history.is_group,
    history.model_forecast,
    history.model_forecast - visitors.visitors as model_error
from {{ ref('forecast_history') }} as history
inner join {{ ref('stg_outcomes') }} as outcomes
    on history.run_id = outcomes.run_id and history.destination = outcomes.destination
inner join {{ ref('int_actuals') }} as visitors
    on history.destination = visitors.destination and history.month = visitors.month
where visitors.is_reported and outcomes.is_eligible and not outcomes.has_other_members
order by history.destination, history.month, history.run_id
