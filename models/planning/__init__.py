"""From a forecast's quantiles to what people plan with: events, totals, scenarios and capacity."""
