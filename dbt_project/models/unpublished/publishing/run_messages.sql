with sources as (
    select
        source_status.*,
        settings.lag
    from {{ ref('source_status') }} as source_status
    inner join {{ source('settings', 'sources') }} as settings
        on
            source_status.destination = settings.destination
            and source_status.source = settings.source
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
from sources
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
    'its counts are ' || age_months || ' months behind; add the newer ones or, '
    || 'if they always come this late, set `lag`' as message,
    false as is_problem
from sources
where source = 'visitors' and age_months > lag + 2
union all
select
    5 as priority,
    destination,
    note as message,
    needs_attention as is_problem
from {{ ref('forecast_notes') }}
