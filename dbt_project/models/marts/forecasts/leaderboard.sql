with overall as (
    select
        *,
        count(*) over (partition by destination) as models
    from {{ ref('backtest_metrics') }}
    where
        horizon_band = 'all'
        and destination in (select places.destination from {{ ref('destinations') }} as places)
),

complete as (
    select * from overall
    qualify models = max(models) over ()
)

select
    model,
    avg(mase) as mase,
    avg(mape) as mape,
    avg(coverage_80) as coverage_80,
    count(*)::int as destinations
from complete
group by model
order by avg(mase), model
