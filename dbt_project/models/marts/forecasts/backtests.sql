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
    ) as is_biased
from {{ standing('backtests') }} as backtests
inner join {{ ref('visitors') }} as visitors
    on backtests.destination = visitors.destination and backtests.month = visitors.month
inner join {{ ref('int_hindsight') }} as hindsight on backtests.destination = hindsight.destination
where visitors.visitors is not null
order by backtests.destination, backtests.model, backtests.origin, backtests.month
