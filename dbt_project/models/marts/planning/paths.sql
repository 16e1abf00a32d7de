-- A stale forecast may have been drawn when the project had room for another number of paths.
with trimmed as (
    select
        destination,
        month,
        list_slice(visitors, 1, min(len(visitors)) over ()) as visitors
    from {{ standing('paths') }}
    order by destination, month
)

select
    destination,
    month,
    generate_subscripts(visitors, 1)::smallint as path,
    unnest(visitors) as visitors
from trimmed
