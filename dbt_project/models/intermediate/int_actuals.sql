-- The counts of destinations and groups, as now known.
select
    destination,
    month,
    visitors,
    is_reported,
    false as is_group
from {{ ref('int_counts') }}
union all
select
    group_key as destination,
    month,
    visitors,
    true as is_reported,
    true as is_group
from {{ ref('group_visitors') }}
