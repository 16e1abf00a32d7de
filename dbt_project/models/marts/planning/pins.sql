select
    pins.name as pin,
    pins.run_id,
    publications.as_of,
    publications.is_replay,
    pins.pinned_at
from {{ source('store', 'pins') }} as pins
inner join {{ ref('stg_publications') }} as publications on pins.run_id = publications.run_id
order by pins.pinned_at
