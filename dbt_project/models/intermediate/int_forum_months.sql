-- Each month that a forum is complete for, and the day from which that was so.
with passes as (
    select
        *,
        min(fetched_on) over (partition by destination, source) as first_fetched_on
    from {{ ref('stg_forum_passes') }}
),

months as (
    select
        destination,
        source,
        unnest(range(min(month), max(month) + interval 10 year, interval 1 month))::date as month
    from {{ ref('stg_posts') }}
    group by destination, source
),

completed as (
    select
        months.destination,
        months.source,
        months.month,
        (months.month + to_months(1 + any_value(passes.lag)))::date as published_on,
        min(passes.fetched_on) as completed_on,
        min(passes.fetched_on) = any_value(passes.first_fetched_on) as is_old_history
    from months
    inner join passes
        on
            months.destination = passes.destination
            and months.source = passes.source
            and months.month + interval 1 month <= passes.complete_through
    group by months.destination, months.source, months.month
)

select
    destination,
    source,
    month,
    completed_on,
    if(is_old_history, least(published_on, completed_on), completed_on) as known_from
from completed
