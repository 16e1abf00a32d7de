with trained as (
    select
        outcomes.destination,
        outcomes.reason
    from {{ source('store', 'outcomes') }} as outcomes
    inner join {{ source('settings', 'run') }} as run on outcomes.run_id = run.run_id
),

-- Publishing that is started alone answers for the outcomes that stand.
outcomes as (
    select * from trained
    union all
    select
        destination,
        reason
    from {{ ref('int_standings') }}
    where outcome is not null and not exists (select 1 from trained)
)

select
    standings.destination,
    standings.is_group,
    outcomes.reason,
    outcomes.destination is not null and outcomes.reason is null as is_renewed,
    standings.run_id is not null as has_forecast
from {{ ref('int_standings') }} as standings
left join outcomes on standings.destination = outcomes.destination
