-- Each forecast beside the one that it replaced. A group is compared member by member.
select
    outcomes.destination as key,
    coalesce(members.destination, outcomes.destination) as destination,
    members.destination is not null as is_group,
    outcomes.run_id,
    outcomes.as_of,
    previous.run_id as previous_run_id,
    previous.as_of as previous_as_of,
    least(outcomes.origin, previous.origin) as earlier_origin,
    least(outcomes.last_month, previous.last_month) as last_month
from {{ ranked_forecasts('is_eligible') }} as outcomes
inner join {{ ref('stg_outcomes') }} as previous
    on outcomes.destination = previous.destination and outcomes.previous_run_id = previous.run_id
left join {{ source('store', 'group_members') }} as members
    on outcomes.destination = members.group_key and outcomes.run_id = members.run_id
