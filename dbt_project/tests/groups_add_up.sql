-- Each month of a group that this run renewed is the sum of its members' counts or forecasts.
select
    totals.group_key,
    totals.month
from {{ ref('group_forecasts') }} as totals
inner join {{ source('store', 'group_members') }} as members on totals.group_key = members.group_key
inner join {{ source('settings', 'run') }} as run on members.run_id = run.run_id
left join {{ ref('int_forecast_lines') }} as lines
    on
        members.run_id = lines.run_id
        and members.destination = lines.destination
        and totals.month = lines.month
where totals.as_of = run.as_of and not totals.is_stale and run.is_replay = run.shows_replays
group by totals.group_key, totals.month, totals.forecast
having abs(totals.forecast - sum(lines.visitors)) > 1e-6 * totals.forecast
