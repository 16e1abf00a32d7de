-- The counts that each download changed, beside what the good download before it said.
select
    downloads.destination,
    downloads.run_id,
    downloads.current_from as revised_on,
    revised.month,
    earlier.value as earlier_visitors,
    revised.value as visitors
from {{ ref('stg_downloads') }} as downloads
inner join {{ ref('stg_downloads') }} as previous
    on
        downloads.destination = previous.destination
        and downloads.feature = previous.feature
        and downloads.sequence = previous.sequence + 1
inner join {{ ref('stg_observations') }} as revised on downloads.download_id = revised.download_id
inner join {{ ref('stg_observations') }} as earlier
    on previous.download_id = earlier.download_id and revised.month = earlier.month
where downloads.feature = 'visitors' and revised.value != earlier.value
