-- Each sighting of a thread. It keeps the month it was first seen with, even if it is revived.
select
    destination,
    source,
    thread_id,
    title,
    is_backfill,
    downloaded_at::date as seen_on,
    date_trunc('month', first_value(posted_on) over sightings)::date as month,
    row_number() over sightings = 1 as is_first_sighting,
    1 + coalesce(replies, 0) - coalesce(lag(1 + coalesce(replies, 0)) over sightings, 0)
        as added_posts,
    is_backfill and (not is_dated_by_creation or coalesce(replies, 0) > 0) as is_biased
from {{ source('store', 'posts') }}
window sightings as (partition by destination, source, thread_id order by downloaded_at, replies)
