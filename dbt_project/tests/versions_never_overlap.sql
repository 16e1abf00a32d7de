-- Otherwise a snapshot would hold two values for one month.
select
    destination,
    feature,
    month,
    known_from
from {{ ref('feature_versions') }}
qualify
    lead(known_from) over (partition by destination, feature, month order by known_from)
    < coalesce(known_until, 'infinity'::date)
