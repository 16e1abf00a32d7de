select
    members.destination,
    members.model,
    members.month,
    members.weight,
    {{ quantiles('members') }},
    members.horizon
from {{ standing('model_forecasts') }} as members
order by members.destination, members.model, members.month
