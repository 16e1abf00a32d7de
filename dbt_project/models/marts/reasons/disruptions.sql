select
    destination,
    first_month,
    last_month,
    direction,
    is_declared,
    is_ongoing,
    kind,
    description,
    change,
    probability
from {{ standing('disruptions') }}
order by destination, first_month
