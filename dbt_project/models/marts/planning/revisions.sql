select
    history.key,
    history.year,
    history.cause,
    if(standings.is_stale, 0, history.change) as change,
    history.is_group,
    history.as_of,
    history.previous_as_of,
    standings.is_stale
from {{ ref('revision_history') }} as history
inner join {{ ref('int_standings') }} as standings
    on history.key = standings.destination and history.run_id = standings.run_id
where history.period = 'year'
order by history.key, history.year, history.cause
