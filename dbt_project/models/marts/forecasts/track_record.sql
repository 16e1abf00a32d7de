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
    history.is_replay
from {{ ref('forecast_history') }} as history
inner join {{ ref('stg_publications') }} as publications on history.run_id = publications.run_id
inner join {{ ref('visitors') }} as visitors
    on history.destination = visitors.destination and history.month = visitors.month
where publications.is_eligible and visitors.visitors is not null
order by history.destination, history.month, history.run_id
