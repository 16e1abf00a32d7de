select
    destination,
    source,
    error_without,
    error_with,
    1 - error_with / nullif(error_without, 0) as gain,
    p_value,
    is_useful,
    months
from {{ standing('signal_value') }}
order by destination, source
