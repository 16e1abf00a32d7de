"""From a forecast's quantiles to what people plan with: totals, scenarios and capacity."""
