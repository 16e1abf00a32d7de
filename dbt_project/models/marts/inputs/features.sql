with monthly as (
    select
        destination,
        month,
        any_value(value) filter (where feature = 'visitors') as visitors,
        any_value(yoy_change) filter (where feature = 'visitors') as visitors_yoy_change,
        any_value(value) filter (where feature = 'cases') as cases,
        avg(value) filter (where feature like 'trends:%') as trends,
        avg(yoy_change) filter (where feature like 'trends:%') as trends_yoy_change,
        sum(value) filter (where feature like 'wikipedia:%') as wikipedia_views,
        sum(value) filter (where feature like 'posts:%') as posts
    from {{ ref('int_current_features') }}
    group by destination, month
),

months as (
    select
        monthly.destination,
        unnest(generate_series(min(monthly.month), run.last_month, interval 1 month))::date as month
    from monthly
    cross join {{ source('settings', 'run') }} as run
    where monthly.visitors is not null
    group by monthly.destination, run.last_month
)

select
    months.destination,
    months.month,
    monthly.visitors,
    monthly.visitors_yoy_change,
    monthly.cases,
    monthly.trends,
    monthly.trends_yoy_change,
    monthly.wikipedia_views,
    monthly.posts,
    year(months.month)::int as year,
    month(months.month)::int as month_of_year,
    day(last_day(months.month))::int as days,
    calendar.easter_days,
    calendar.other_holiday_days
from months
inner join {{ source('settings', 'destinations') }} as destinations
    on months.destination = destinations.destination
left join monthly on months.destination = monthly.destination and months.month = monthly.month
left join {{ source('settings', 'calendar') }} as calendar
    on destinations.country is not distinct from calendar.country and months.month = calendar.month
order by months.destination, months.month
