{% set same_kind_and_earlier %}
    exists (
        from {{ source('settings', 'run') }} as run
        where
            run.is_replay = stg_outcomes.is_replay
            and run.as_of >= stg_outcomes.as_of
            and run.run_id != stg_outcomes.run_id
    )
{% endset %}

with standing as (
    select * from {{ ranked_forecasts(same_kind_and_earlier) }}
    where recency = 1
),

medians as (
    select
        standing.destination,
        list(forecasts.month order by forecasts.month) as months,
        list(forecasts.model_forecast order by forecasts.month) as medians
    from standing
    inner join {{ ref('stg_forecasts') }} as forecasts
        on
            standing.destination = forecasts.destination
            and standing.forecast_run_id = forecasts.run_id
    group by standing.destination
),

acceptances as (
    select
        destination,
        max(decided_at) as accepted_at
    from {{ source('store', 'decisions') }}
    where subject = 'forecast'
    group by destination
)

select
    standing.destination,
    medians.months,
    medians.medians,
    standing.recent_visitors,
    standing.origin,
    standing.forecast_hash,
    standing.forecast_run_id,
    coalesce(acceptances.accepted_at > standing.started_at, false) as is_overruled,
    standing.run_id
from standing
inner join medians on standing.destination = medians.destination
left join acceptances on standing.destination = acceptances.destination
