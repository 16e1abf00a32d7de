with latest_fetches as (
    select * from {{ source('store', 'fetches') }}
    qualify fetched_at = max(fetched_at) over (partition by destination, source)
),

judged as (
    select
        fetches.destination,
        fetches.source,
        fetches.fetched_at,
        case
            when fetches.outcome in ('failed', 'unfinished', 'off') then fetches.outcome
            when downloads.status in ('quarantined', 'retracted') then downloads.status
        end as trouble,
        coalesce(fetches.message, downloads.complaint) as message
    from latest_fetches as fetches
    left join {{ source('store', 'downloads') }} as downloads
        on fetches.download_id = downloads.download_id
),

attempts as (
    select
        destination,
        source,
        max(fetched_at) as last_tried_at,
        coalesce(min(trouble), 'ok') as status,
        string_agg(message, '; ' order by message) filter (where trouble is not null) as message
    from judged
    group by destination, source
),

answers as (
    select
        destination,
        source,
        max(fetched_at) as last_answered_at
    from {{ source('store', 'fetches') }}
    where outcome not in ('failed', 'off')
    group by destination, source
),

reach as (
    select
        destination,
        case split_part(feature, ':', 1)
            when 'signal' then feature
            when 'posts' then 'forum' || substr(feature, length('posts') + 1)
            else split_part(feature, ':', 1)
        end as source,
        max(month) as last_month
    from {{ ref('int_current_features') }}
    group by all
),

ages as (
    select
        reach.*,
        (date_diff('month', reach.last_month, run.shown_as_of) - 1)::int as age_months
    from reach
    cross join {{ source('settings', 'run') }} as run
),

overdue as (
    select
        ages.destination,
        ages.source,
        'its counts are ' || ages.age_months || ' months behind; add the newer ones or, '
        || 'if they always come this late, set `lag`' as message
    from ages
    inner join {{ source('settings', 'sources') }} as sources
        on ages.destination = sources.destination and ages.source = sources.source
    where ages.source = 'visitors' and ages.age_months > sources.lag + 2
)

select
    sources.destination,
    sources.source,
    sources.provider,
    case
        when attempts.status = 'ok' and overdue.message is not null then 'overdue'
        else coalesce(attempts.status, 'not_fetched')
    end as status,
    coalesce(attempts.message, overdue.message) as message,
    ages.last_month,
    ages.age_months,
    attempts.last_tried_at,
    answers.last_answered_at
from {{ source('settings', 'sources') }} as sources
left join attempts
    on sources.destination = attempts.destination and sources.source = attempts.source
left join answers on sources.destination = answers.destination and sources.source = answers.source
left join ages on sources.destination = ages.destination and sources.source = ages.source
left join overdue on sources.destination = overdue.destination and sources.source = overdue.source
order by sources.destination, sources.source
