-- From the month after the last count through December of the year after the run, with no gap.
select
    destination,
    min(month) as first_month,
    max(month) as last_month
from {{ ref('forecasts') }}
group by destination, origin, as_of
having
    min(month) != origin + interval 1 month
    or max(month) != make_date(year(as_of) + 1, 12, 1)
    or count(*) != date_diff('month', origin, max(month))
