with tested as (
    select
        destination,
        origin,
        list(distinct model) as models
    from {{ standing('backtests') }}
    group by destination, origin
),

live as (
    select
        destination,
        list(distinct model) as models
    from {{ standing('model_forecasts') }}
    group by destination
),

lacking as (
    select
        tested.destination,
        tested.origin,
        string_agg(members.model, ', ' order by members.model) as models
    from tested
    inner join live on tested.destination = live.destination
    cross join unnest(live.models) as members (model)
    where not list_contains(tested.models, members.model)
    group by tested.destination, tested.origin
)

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
    visitors.is_group,
    if(backtests.model = 'ensemble', lacking.models, null) as missing_models
from {{ standing('backtests') }} as backtests
inner join {{ ref('int_actuals') }} as visitors
    on backtests.destination = visitors.destination and backtests.month = visitors.month
inner join {{ ref('int_hindsight') }} as hindsight on backtests.destination = hindsight.destination
left join lacking
    on backtests.destination = lacking.destination and backtests.origin = lacking.origin
where visitors.is_reported
order by backtests.destination, backtests.model, backtests.origin, backtests.month
