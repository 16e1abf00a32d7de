select
    destination,
    kind,
    note,
    needs_attention
from {{ standing('forecast_notes') }}
order by destination asc, needs_attention desc, kind asc, note asc
