with backtests as (
    select * from {{ ref('backtests') }}
),

-- The origins at which every backtested model of the destination has a forecast.
common_origins as (
    select
        destination,
        origin
    from backtests
    group by destination, origin
    qualify count(distinct model) = max(count(distinct model)) over (partition by destination)
),

errors as (
    select
        backtests.*,
        abs(backtests.forecast - backtests.actual) as miss,
        {{ quantile_loss('backtests', 'backtests.actual') }} as loss,
        unnest([
            'all',
            case
                when backtests.horizon <= 3 then '01-03'
                when backtests.horizon <= 6 then '04-06'
                when backtests.horizon <= 12 then '07-12'
                else '13-24'
            end
        ]) as horizon_band
    from backtests
    inner join common_origins
        on
            backtests.destination = common_origins.destination
            and backtests.origin = common_origins.origin
),

metrics as (
    select
        destination,
        model,
        horizon_band,
        count(distinct origin)::int as origins,
        count(*)::int as months,
        count(nullif(actual, 0))::int as mape_months,
        100 * avg(miss / nullif(actual, 0)) as mape,
        avg(miss) as mae,
        sqrt(avg(miss * miss)) as rmse,
        avg(miss / seasonal_error) as mase,
        avg(loss / seasonal_error) as quantile_loss,
        avg((actual between q10 and q90)::int) as coverage_80,
        bool_or(is_reconstructed) as is_reconstructed,
        bool_or(is_biased) as is_biased
    from errors
    group by destination, model, horizon_band
)

select
    metrics.destination,
    metrics.model,
    metrics.horizon_band,
    metrics.mape,
    metrics.mae,
    metrics.rmse,
    metrics.mase,
    metrics.quantile_loss,
    metrics.coverage_80,
    1 - metrics.mae / nullif(naive.mae, 0) as skill,
    metrics.origins,
    metrics.months,
    metrics.mape_months,
    metrics.is_reconstructed,
    metrics.is_biased
from metrics
left join metrics as naive
    on
        metrics.destination = naive.destination
        and metrics.horizon_band = naive.horizon_band
        and naive.model = 'seasonal_naive'
order by metrics.destination, metrics.horizon_band, metrics.mae
