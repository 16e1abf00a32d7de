with members as (
    select
        *,
        count(*) over (partition by group_key) as members
    from {{ source('settings', 'group_members') }}
)

select
    members.group_key,
    counts.month,
    sum(counts.visitors) as visitors
from members
inner join {{ ref('int_counts') }} as counts on members.destination = counts.destination
group by members.group_key, members.members, counts.month
having count(*) = members.members
order by members.group_key, counts.month
