select
    members.group_key,
    destinations.name,
    members.destination
from {{ source('settings', 'group_members') }} as members
inner join {{ source('settings', 'destinations') }} as destinations
    on members.group_key = destinations.destination
order by members.group_key, members.destination
