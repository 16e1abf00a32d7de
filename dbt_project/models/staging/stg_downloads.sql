-- The downloads that count, numbered within each feature, with the days on which each was current.
select
    downloads.download_id,
    downloads.run_id,
    downloads.destination,
    downloads.feature,
    sources.lag,
    downloads.downloaded_at::date as current_from,
    row_number() over in_order as sequence,
    first_value(downloads.downloaded_at::date) over in_order as first_downloaded_on,
    lead(downloads.downloaded_at::date) over in_order as current_until,
    -- Keywords are discovered month after month. Backdating each would change every backtest.
    downloads.provider = 'Google Trends'
    and given.feature is null
    and downloads.run_id > min(downloads.run_id) over same_provider as is_late_discovery
from {{ source('store', 'downloads') }} as downloads
inner join {{ source('settings', 'sources') }} as sources
    on downloads.destination = sources.destination and downloads.source = sources.source
left join {{ source('settings', 'keywords') }} as given
    on downloads.destination = given.destination and downloads.feature = given.feature
where downloads.status in ('passed', 'accepted')
window
    same_provider as (partition by downloads.destination, downloads.provider),
    in_order as (
        partition by downloads.destination, downloads.feature order by downloads.download_id
    )
