select
    destination,
    feature,
    month,
    value,
    yoy_change,
    note
from {{ ref('int_current_features') }}
where feature != 'visitors'
order by destination, feature, month
