select
    download_id,
    month,
    value,
    note
from {{ source('store', 'observations') }}
where value is not null and note is distinct from 'invalid'
