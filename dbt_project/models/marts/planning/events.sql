select
    event,
    destination,
    first_month,
    last_month,
    change,
    visitors,
    is_learned,
    known_from,
    note
from {{ standing('events') }}
order by event, destination
