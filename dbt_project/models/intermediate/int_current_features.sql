-- What is known on the date that the publication shows, beside the same month a year before.
with known as (
    select
        versions.destination,
        versions.feature,
        versions.month,
        versions.value,
        versions.note
    from {{ ref('feature_versions') }} as versions
    cross join {{ source('settings', 'run') }} as run
    where
        versions.known_from <= run.shown_as_of
        and coalesce(versions.known_until, 'infinity'::date) > run.shown_as_of
)

select
    known.destination,
    known.feature,
    known.month,
    known.value,
    known.note,
    known.value / nullif(year_before.value, 0) - 1 as yoy_change
from known
left join known as year_before
    on
        known.destination = year_before.destination
        and known.feature = year_before.feature
        and (known.month - interval 1 year)::date = year_before.month
