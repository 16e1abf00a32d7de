-- The downloads that count, numbered within each feature, with the days on which each was current.
select
    downloads.download_id,
    downloads.destination,
    downloads.feature,
    sources.lag,
    downloads.downloaded_at::date as current_from,
    row_number() over in_order as sequence,
    first_value(downloads.downloaded_at::date) over in_order as first_downloaded_on,
    lead(downloads.downloaded_at::date) over in_order as current_until
from {{ source('store', 'downloads') }} as downloads
inner join {{ source('settings', 'sources') }} as sources
    on downloads.destination = sources.destination and downloads.source = sources.source
where downloads.status in ('passed', 'accepted')
window in_order as (
    partition by downloads.destination, downloads.feature order by downloads.download_id
)
