-- How the last six counts compare with the latest forecast published for each.
with latest_forecasts as (
    select * from {{ ref('track_record') }}
    qualify row_number() over (partition by destination, month order by as_of desc, run_id desc) = 1
),

recent as (
    select * from latest_forecasts
    qualify row_number() over (partition by destination order by month desc) <= 6
),

measured as (
    select
        destination,
        count(*) as months,
        avg(is_within_80::int) as recent_coverage_80,
        -- A calibrated forecast's mean miss is about 0.31 of its 80% interval's width.
        sum(abs(error)) / nullif(0.31 * sum(q90 - q10), 0) as recent_error_ratio
    from recent
    group by destination
)

select
    destination,
    recent_coverage_80,
    recent_error_ratio,
    months >= 3 and (recent_coverage_80 < 0.34 or coalesce(recent_error_ratio > 2.5, false))
        as is_drifting
from measured
