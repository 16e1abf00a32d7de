-- The counts as now known. A gap that the latest forecast took for a closure counts as zero.
with closures as (
    select
        destination,
        month
    from {{ source('store', 'forecast_counts') }}
    group by destination, month
    having arg_max_null(visitors, run_id) = 0
)

select
    visitors.destination,
    visitors.month,
    coalesce(visitors.visitors, 0) as visitors,
    visitors.visitors is not null as is_reported
from {{ ref('visitors') }} as visitors
left join closures
    on visitors.destination = closures.destination and visitors.month = closures.month
where visitors.visitors is not null or closures.month is not null
