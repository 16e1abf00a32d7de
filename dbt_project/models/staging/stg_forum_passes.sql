-- The days on which a forum was known to be stored in full up to some date.
select
    fetches.destination,
    fetches.source,
    sources.lag,
    fetches.complete_through,
    fetches.fetched_at::date as fetched_on
from {{ source('store', 'fetches') }} as fetches
inner join {{ source('settings', 'sources') }} as sources
    on fetches.destination = sources.destination and fetches.source = sources.source
where fetches.complete_through is not null
