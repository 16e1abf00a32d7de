-- How training ended, in the runs that have published and the one that is about to.
select
    outcomes.run_id,
    outcomes.destination,
    outcomes.outcome,
    outcomes.reason,
    outcomes.origin,
    outcomes.last_month,
    outcomes.counted_months,
    outcomes.recent_visitors,
    outcomes.forecast_hash,
    outcomes.forecast_run_id,
    publications.as_of,
    publications.started_at,
    publications.is_replay,
    publications.is_withdrawn,
    publications.is_eligible
from {{ source('store', 'outcomes') }} as outcomes
inner join {{ ref('stg_publications') }} as publications on outcomes.run_id = publications.run_id
