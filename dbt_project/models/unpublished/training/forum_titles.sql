select
    destination,
    month,
    title,
    known_from,
    null::date as known_until
from {{ ref('int_post_changes') }}
where is_first_sighting
