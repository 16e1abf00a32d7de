with observed as (
    select
        downloads.destination,
        downloads.feature,
        downloads.lag,
        downloads.sequence,
        downloads.current_from,
        downloads.current_until,
        downloads.first_downloaded_on,
        downloads.is_late_discovery,
        observations.month,
        observations.value,
        observations.note
    from {{ ref('stg_observations') }} as observations
    inner join {{ ref('stg_downloads') }} as downloads
        on observations.download_id = downloads.download_id
),

-- Successive downloads that agree on a month share one spell.
spells as (
    select
        *,
        sequence - row_number() over (
            partition by destination, feature, month, value, note order by sequence
        ) as spell
    from observed
),

versions as (
    select
        destination,
        feature,
        month,
        value,
        note,
        lag,
        first_downloaded_on,
        min(sequence) as first_sequence,
        bool_and(is_late_discovery) as is_late_discovery,
        min(current_from) as downloaded_on,
        arg_max_null(current_until, sequence) as known_until
    from spells
    group by destination, feature, month, value, note, lag, first_downloaded_on, spell
),

-- Old history is dated by the source's lag: all of the first download, and counts that were
-- added on that same day or that reach further back than it did.
judged as (
    select
        *,
        (month + to_months(1 + lag))::date as published_on,
        (first_sequence = 1 and not is_late_discovery) or (
            feature = 'visitors'
            and first_sequence = min(first_sequence) over same_month
            and (
                downloaded_on = first_downloaded_on
                or month < min(month) filter (where first_sequence = 1) over same_feature
            )
        ) as is_old_history
    from versions
    window
        same_feature as (partition by destination, feature),
        same_month as (partition by destination, feature, month)
),

dated as (
    select
        destination,
        feature,
        month,
        value,
        note,
        known_until,
        is_old_history and published_on < downloaded_on as is_reconstructed,
        if(is_old_history, least(published_on, downloaded_on), downloaded_on) as known_from
    from judged
)

select * from dated
where known_until is null or known_from < known_until
