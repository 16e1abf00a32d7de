-- Otherwise a sum over destinations and months would be too low on some paths.
select
    destination,
    month
from {{ ref('paths') }}
group by destination, month
qualify count(visitors) != max(max(path)) over ()
