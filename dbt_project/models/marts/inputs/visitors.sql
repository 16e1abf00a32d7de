with counts as (
    select * from {{ ref('int_current_features') }}
    where feature = 'visitors'
),

-- A month that was not reported keeps its row, so that the gap shows.
months as (
    select
        destination,
        unnest(generate_series(min(month), max(month), interval 1 month))::date as month
    from counts
    group by destination
)

select
    months.destination,
    months.month,
    counts.value as visitors,
    counts.yoy_change,
    coalesce(counts.note = 'closed', false) as is_closed
from months
left join counts on months.destination = counts.destination and months.month = counts.month
order by months.destination, months.month
