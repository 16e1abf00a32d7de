select
    destination,
    run_id
from {{ ranked_forecasts() }}
where recency <= 2  -- the standing one, and one to roll back to
