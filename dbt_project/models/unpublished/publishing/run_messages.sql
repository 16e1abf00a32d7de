-- Each destination's largest revision since its last forecast or, in a replay, since that day.
with revised as (
    select
        revisions.*,
        run.is_replay,
        count(*) over (partition by revisions.destination) as months
    from {{ ref('int_count_revisions') }} as revisions
    cross join {{ source('settings', 'run') }} as run
    left join {{ ref('previous_forecasts') }} as previous
        on revisions.destination = previous.destination
    where
        if(
            run.is_replay,
            revisions.revised_on > run.as_of and revisions.month < date_trunc('month', run.as_of),
            revisions.run_id > previous.run_id
        )
    qualify row_number() over (
        partition by revisions.destination
        order by abs(revisions.visitors - revisions.earlier_visitors) desc, revisions.month asc
    ) = 1
)

select
    1 as priority,
    destination,
    'no new forecast, as ' || reason as message,
    true as is_problem
from {{ ref('run_outcomes') }}
where reason is not null
union all
select
    2 as priority,
    destination,
    source || ': ' || message as message,
    status != 'off' as is_problem
from {{ ref('source_status') }}
-- Counts that failed or are quarantined are named above, as the reason for no new forecast.
where
    status in ('failed', 'quarantined', 'retracted', 'unfinished', 'off')
    and (source != 'visitors' or status = 'retracted')
union all
select
    3 as priority,
    fits.destination,
    fits.model || ' failed: ' || fits.reason as message,
    true as is_problem
from {{ ref('model_runs') }} as fits
inner join {{ source('settings', 'run') }} as run on fits.run_id = run.run_id
where fits.failed_fits > 0
union all
select
    4 as priority,
    destination,
    message,
    false as is_problem
from {{ ref('source_status') }}
where status = 'overdue'
union all
select
    4 as priority,
    destination,
    concat(
        format(
            'its count for {} was revised from {:,.0f} to {:,.0f}',
            strftime(month, '%Y-%m'), earlier_visitors, visitors
        ),
        format(' ({:+.1f}%)', 100 * (visitors / nullif(earlier_visitors, 0) - 1)),
        if(months > 1, format(', the largest of {} revisions', months), ''),
        if(is_replay, '; that was after the day replayed, so the replay does not see it', '')
    ) as message,
    false as is_problem
from revised
union all
select
    5 as priority,
    destination,
    note as message,
    needs_attention as is_problem
from {{ ref('forecast_notes') }}
