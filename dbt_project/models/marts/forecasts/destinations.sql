select
    destinations.destination,
    destinations.name,
    destinations.country,
    run.is_simulated,
    standings.forecast_status,
    standings.reason,
    standings.origin,
    standings.as_of,
    standings.run_id,
    drift.recent_coverage_80,
    drift.recent_error_ratio,
    coalesce(drift.is_drifting, false) as is_drifting
from {{ source('settings', 'destinations') }} as destinations
cross join {{ source('settings', 'run') }} as run
inner join {{ ref('int_standings') }} as standings
    on destinations.destination = standings.destination
left join {{ ref('int_drift') }} as drift on destinations.destination = drift.destination
where not destinations.is_group
order by destinations.destination
