-- How training ended, in the runs that have published and the one that is about to.
with members_then as (
    select
        run_id,
        group_key,
        list(destination order by destination) as members
    from {{ source('store', 'group_members') }}
    group by run_id, group_key
),

members_now as (
    select
        group_key,
        list(destination order by destination) as members
    from {{ source('settings', 'group_members') }}
    group by group_key
)

select
    outcomes.run_id,
    outcomes.destination,
    outcomes.outcome,
    outcomes.reason,
    outcomes.origin,
    outcomes.last_month,
    outcomes.counted_months,
    outcomes.recent_visitors,
    outcomes.forecast_hash,
    outcomes.forecast_run_id,
    outcomes.previous_run_id,
    publications.as_of,
    publications.started_at,
    publications.is_replay,
    publications.is_withdrawn,
    publications.is_eligible,
    -- A total of other members is not this group's forecast, whatever its key.
    coalesce(members_then.members != members_now.members, false) as has_other_members
from {{ source('store', 'outcomes') }} as outcomes
inner join {{ ref('stg_publications') }} as publications on outcomes.run_id = publications.run_id
left join members_then
    on outcomes.run_id = members_then.run_id and outcomes.destination = members_then.group_key
left join members_now on outcomes.destination = members_now.group_key
