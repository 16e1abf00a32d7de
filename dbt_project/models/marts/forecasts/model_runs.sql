select
    fits.run_id,
    fits.destination,
    fits.model,
    fits.status,
    fits.reason,
    fits.settings,
    fits.fits,
    fits.reused_fits,
    fits.failed_fits,
    fits.seconds,
    runs.is_replay
from {{ source('store', 'model_runs') }} as fits
inner join {{ source('store', 'runs') }} as runs on fits.run_id = runs.run_id
order by fits.run_id, fits.destination, fits.model
