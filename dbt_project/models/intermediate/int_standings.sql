-- For each destination and group: its latest attempt, and the run whose forecast stands.
with forecasts as (
    select * from {{ ranked_forecasts('is_eligible') }}
),

latest as (
    select * from {{ ref('stg_outcomes') }}
    where is_eligible
    qualify row_number() over (partition by destination order by as_of desc, run_id desc) = 1
),

standing as (
    select * from forecasts
    where recency = 1
),

month_before as (
    select
        standing.destination,
        arg_min(forecasts.forecast_run_id, forecasts.recency) as forecast_run_id
    from standing
    inner join forecasts
        on
            standing.destination = forecasts.destination
            and forecasts.as_of < date_trunc('month', standing.as_of)
    group by standing.destination
)

select
    destinations.destination,
    destinations.is_group,
    latest.outcome,
    case
        when latest.has_other_members then 'its members have changed; run `highseason run`'
        else latest.reason
    end as reason,
    standing.run_id,
    standing.forecast_run_id,
    month_before.forecast_run_id as previous_forecast_run_id,
    standing.as_of,
    standing.is_replay,
    standing.origin,
    standing.last_month,
    standing.counted_months,
    standing.run_id != latest.run_id as is_stale,
    case
        when standing.run_id is null then 'none'
        when standing.run_id != latest.run_id then 'stale'
        else 'current'
    end as forecast_status
from {{ source('settings', 'destinations') }} as destinations
left join latest on destinations.destination = latest.destination
left join standing on destinations.destination = standing.destination
left join month_before on destinations.destination = month_before.destination
