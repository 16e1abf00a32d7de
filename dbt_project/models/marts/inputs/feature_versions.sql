select
    destination,
    feature,
    month,
    value,
    note,
    known_from,
    known_until,
    is_reconstructed,
    false as is_biased
from {{ ref('int_series_versions') }}
union all
select
    destination,
    feature,
    month,
    value,
    null as note,
    known_from,
    known_until,
    is_reconstructed,
    is_biased
from {{ ref('int_post_versions') }}
order by destination, feature, month, known_from
