-- The runs that have published, and the one that is about to.
select
    runs.run_id,
    runs.as_of,
    runs.started_at,
    runs.is_replay,
    runs.withdrawn_at is not null as is_withdrawn,
    runs.withdrawn_at is null and runs.is_replay = run.shows_replays as is_eligible
from {{ source('store', 'runs') }} as runs
cross join {{ source('settings', 'run') }} as run
where runs.published_hash is not null or runs.run_id = run.run_id
