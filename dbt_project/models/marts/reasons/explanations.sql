select
    destination,
    model,
    kind,
    term,
    month,
    value
from {{ standing('explanations') }}
order by destination, model, kind, term, month
