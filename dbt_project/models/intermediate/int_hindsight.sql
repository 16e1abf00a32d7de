-- For each destination and group, the days whose snapshots rest on history downloaded later.
with series as (
    select
        destination,
        max(first_downloaded_on) as downloaded_on
    from {{ ref('stg_downloads') }}
    group by destination
),

forums as (
    select
        destination,
        max(completed_on) filter (where known_from < completed_on) as downloaded_on
    from {{ ref('int_forum_months') }}
    group by destination
),

biased as (
    select
        destination,
        min(known_from) as biased_from
    from {{ ref('int_post_versions') }}
    where is_biased
    group by destination
),

destinations as (
    select
        series.destination,
        biased.biased_from,
        forums.downloaded_on as biased_until,
        greatest(series.downloaded_on, forums.downloaded_on) as reconstructed_until
    from series
    left join forums on series.destination = forums.destination
    left join biased on series.destination = biased.destination
)

select * from destinations
union all
select
    members.group_key as destination,
    min(destinations.biased_from) as biased_from,
    max(destinations.biased_until) as biased_until,
    max(destinations.reconstructed_until) as reconstructed_until
from {{ source('settings', 'group_members') }} as members
inner join destinations on members.destination = destinations.destination
group by members.group_key
