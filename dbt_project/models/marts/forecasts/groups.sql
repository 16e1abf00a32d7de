select
    members.group_key,
    destinations.name,
    members.destination,
    standings.forecast_status,
    standings.reason,
    standings.origin,
    standings.as_of,
    standings.run_id
from {{ source('settings', 'group_members') }} as members
inner join {{ source('settings', 'destinations') }} as destinations
    on members.group_key = destinations.destination
inner join {{ ref('int_standings') }} as standings on members.group_key = standings.destination
order by members.group_key, members.destination
