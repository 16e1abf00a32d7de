select
    runs.run_id,
    runs.as_of,
    runs.verdict,
    runs.summary,
    runs.is_replay,
    publications.run_id is not null as is_published,
    coalesce(publications.is_withdrawn, false) as is_withdrawn,
    runs.started_at,
    runs.finished_at
from {{ source('store', 'runs') }} as runs
left join {{ ref('stg_publications') }} as publications on runs.run_id = publications.run_id
order by runs.run_id
