with months as (
    select
        *,
        unnest(
            generate_series(earlier_origin - interval 23 month, last_month, interval 1 month)
        )::date as month
    from {{ ref('int_comparisons') }}
),

changes as (
    select
        months.*,
        coalesce(later.visitors, 0) - coalesce(earlier.visitors, 0) as change,
        coalesce(earlier.is_forecast and not later.is_forecast, false) as is_newly_counted,
        coalesce(earlier.is_forecast and later.is_forecast, false) as is_still_ahead,
        -- What the models' move comes to, had the events stayed as they were.
        (later.model_forecast - earlier.model_forecast) * earlier.event_factor as outlook,
        (later.month is not null and later.visitors is null)
        or (earlier.month is not null and earlier.visitors is null) as is_unreported
    from months
    left join {{ ref('int_forecast_lines') }} as later
        on
            months.run_id = later.run_id
            and months.destination = later.destination
            and months.month = later.month
    left join {{ ref('int_forecast_lines') }} as earlier
        on
            months.previous_run_id = earlier.run_id
            and months.destination = earlier.destination
            and months.month = earlier.month
),

totals as (
    select
        changes.run_id,
        changes.key,
        changes.is_group,
        changes.as_of,
        changes.previous_run_id,
        changes.previous_as_of,
        periods.period,
        year(changes.month - to_months(periods.first_month - 1))::int as year,
        [
            sum(if(changes.is_newly_counted, changes.change, 0)),
            sum(if(changes.is_newly_counted or changes.is_still_ahead, 0, changes.change)),
            sum(if(changes.is_still_ahead, changes.change - changes.outlook, 0)),
            sum(if(changes.is_still_ahead, changes.outlook, 0))
        ] as by_cause
    from changes
    inner join {{ source('settings', 'periods') }} as periods
        on (month(changes.month) - periods.first_month + 12) % 12 < periods.length
    group by all
    -- Both runs must have had the whole total. One that both had counted is listed if it changed.
    having
        count(distinct changes.month) = any_value(periods.length)
        and bool_or(changes.month > changes.earlier_origin or changes.change != 0)
        and not bool_or(changes.is_unreported)
)

select
    run_id,
    key,
    period,
    year,
    unnest(['new_counts', 'revised_counts', 'events', 'outlook']) as cause,
    round(unnest(by_cause), 6) + 0 as change,  -- or rounding errors would show as changes
    is_group,
    as_of,
    previous_run_id,
    previous_as_of
from totals
order by run_id, key, period, year
