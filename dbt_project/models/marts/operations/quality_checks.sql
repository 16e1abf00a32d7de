with acceptances as (
    select
        download_id,
        max(decided_at) as accepted_at,
        arg_max_null(note, decided_at) as note
    from {{ source('store', 'decisions') }}
    where decision = 'accepted'
    group by download_id
)

select
    checks.run_id,
    checks.tool,
    checks.check_name,
    checks.destination,
    checks.subject,
    checks.is_passed,
    checks.detail,
    checks.download_id,
    acceptances.accepted_at,
    acceptances.note as acceptance_note,
    runs.is_replay
from {{ source('store', 'checks') }} as checks
inner join {{ source('store', 'runs') }} as runs on checks.run_id = runs.run_id
left join acceptances on checks.download_id = acceptances.download_id and not checks.is_passed
order by checks.run_id, checks.tool, checks.destination, checks.subject, checks.check_name
