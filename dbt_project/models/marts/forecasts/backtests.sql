select
    backtests.destination,
    backtests.model,
    backtests.origin,
    backtests.month,
    {{ quantiles('backtests') }},
    visitors.visitors as actual,
    backtests.horizon,
    backtests.as_of,
    backtests.seasonal_error,
    backtests.as_of < hindsight.reconstructed_until as is_reconstructed,
    coalesce(
        backtests.as_of >= hindsight.biased_from and backtests.as_of < hindsight.biased_until, false
    ) as is_biased,
    visitors.is_group
from {{ standing('backtests') }} as backtests
inner join {{ ref('int_actuals') }} as visitors
    on backtests.destination = visitors.destination and backtests.month = visitors.month
inner join {{ ref('int_hindsight') }} as hindsight on backtests.destination = hindsight.destination
where visitors.is_reported
order by backtests.destination, backtests.model, backtests.origin, backtests.month
