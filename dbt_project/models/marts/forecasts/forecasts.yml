anchors:
  - &destination {name: destination, data_type: varchar, constraints: [type: not_null], description: The destination's key in highseason.toml.}
  - &group_key {name: group_key, data_type: varchar, constraints: [type: not_null], description: The group's key in highseason.toml.}
  - &month {name: month, data_type: date, constraints: [type: not_null], description: The first day of the month.}
  - &year {name: year, data_type: integer, constraints: [type: not_null], description: The calendar year.}
  - &model {name: model, data_type: varchar, constraints: [type: not_null], description: The model's name; 'ensemble' is the combination that is published.}
  - &run_id {name: run_id, data_type: integer, description: The run that made the forecast; see runs.}
  - &as_of {name: as_of, data_type: date, description: The day whose knowledge the forecast was made from.}
  - &origin {name: origin, data_type: date, description: The last month that had been counted.}
  - &horizon {name: horizon, data_type: integer, description: Months after the origin.}
  - &key_or_group {name: destination, data_type: varchar, constraints: [type: not_null], description: The key of the destination or group.}
  - &is_group {name: is_group, data_type: boolean, description: Whether it is a group's total.}
  - &model_forecast {name: model_forecast, data_type: double, description: "The models' median, before events."}
  - &previous_forecast {name: previous_forecast, data_type: double, description: What the last publication of an earlier month forecast for this month.}
  - &change {name: change, data_type: double, description: forecast minus previous_forecast.}
  - &is_nowcast {name: is_nowcast, data_type: boolean, description: Whether the month has ended but is not yet counted.}
  - &forecast_status {name: forecast_status, data_type: varchar, description: "current, stale (an older forecast stands) or none."}
  - &reason {name: reason, data_type: varchar, description: "Why the last run made no forecast, and what to do."}
  - &last_run_id {name: run_id, data_type: integer, description: The last run that forecast it; see runs.}
  - &scenario {name: scenario, data_type: varchar, description: The scenario's key in highseason.toml.}
  - &baseline {name: baseline, data_type: double, description: The published forecast.}
  - &difference {name: difference, data_type: double, description: forecast minus baseline.}
  - &actual {name: actual, data_type: double, description: The count as now known.}
  - &is_replay {name: is_replay, data_type: boolean, description: Whether the run was a replay of a past date.}
  - &is_stale {name: is_stale, data_type: boolean, description: "Whether the last run could not renew the forecast, so that an older one stands."}
  - &is_simulated {name: is_simulated, data_type: boolean, description: Whether the project's data is simulated.}
  - &is_reconstructed {name: is_reconstructed, data_type: boolean, description: "Whether it rests on history that was downloaded later, and dated by its source's lag."}
  - &is_biased {name: is_biased, data_type: boolean, description: Whether forum data that it could use rests on last-post dates or on reply counts read later.}
  - &forecast {name: forecast, data_type: double, description: "Visitors forecast: the median."}
  - &q05 {name: q05, data_type: double, description: There is a 5% chance of fewer visitors than this.}
  - &q10 {name: q10, data_type: double, description: There is a 10% chance of fewer visitors. From q10 to q90 is the 80% interval.}
  - &q20 {name: q20, data_type: double, description: There is a 20% chance of fewer visitors than this.}
  - &q30 {name: q30, data_type: double, description: There is a 30% chance of fewer visitors than this.}
  - &q40 {name: q40, data_type: double, description: There is a 40% chance of fewer visitors than this.}
  - &q50 {name: q50, data_type: double, description: "The median, equal to forecast."}
  - &q60 {name: q60, data_type: double, description: There is a 60% chance of fewer visitors than this.}
  - &q70 {name: q70, data_type: double, description: There is a 70% chance of fewer visitors than this.}
  - &q80 {name: q80, data_type: double, description: There is an 80% chance of fewer visitors than this.}
  - &q90 {name: q90, data_type: double, description: There is a 90% chance of fewer visitors. From q10 to q90 is the 80% interval.}
  - &q95 {name: q95, data_type: double, description: There is a 95% chance of fewer visitors than this.}
  - &counted_visitors {name: counted_visitors, data_type: double, description: The part of the total that is already counted.}
  - &counted_months {name: counted_months, data_type: integer, description: How many of the year's months are counted.}
  - &missing_months {name: missing_months, data_type: integer, description: "Months of the year that were never reported. If there are any, the total is null."}
  - &previous_year {name: previous_year_visitors, data_type: double, description: "The year before's total: its count, or its forecast if it is not fully counted."}
  - &growth {name: growth, data_type: double, description: The change from the year before; 0.1 is a rise of 10%.}

models:
  - name: destinations
    description: One row per destination in the settings, with the state of its forecast.
    columns:
      - *destination
      - {name: name, data_type: varchar, description: Its name for people.}
      - {name: country, data_type: varchar, description: Its ISO country code.}
      - *is_simulated
      - *forecast_status
      - *reason
      - *origin
      - *as_of
      - *last_run_id
      - {name: recent_coverage_80, data_type: double, description: The share of the last six counts that fell within the latest 80% interval published for them.}
      - {name: recent_error_ratio, data_type: double, description: Those months' errors over the errors that their intervals promised; about 1 is normal.}
      - {name: is_drifting, data_type: boolean, description: "Whether, over three or more months, that coverage is a third or less or that ratio is above 2.5."}

  - name: groups
    description: One row per group and destination in it, directly or through other groups, with the state of the group's forecast.
    columns: [
      *group_key, {name: name, data_type: varchar, description: The group's name for people.}, *destination,
      *forecast_status, *reason, *origin, *as_of, *last_run_id,
    ]

  - name: group_visitors
    description: One row per group and month that all of its members have counted.
    columns: [*group_key, *month, {name: visitors, data_type: double, description: The sum of their counts.}]

  - name: forecasts
    description: One row per destination and month. The current forecast, from the month after the last count through next December, or as far as years_ahead and the periods reach.
    data_tests:
      - one_row_per: {name: one_forecast_per_month, arguments: {key: "destination, month"}}
      - ordered_quantiles: {name: forecast_quantiles_are_ordered}
    columns: [
      *destination, *month, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      *previous_forecast,
      *change,
      *origin, *horizon,
      *is_nowcast,
      {name: is_backtested, data_type: boolean, description: Whether any backtest of this destination looked this far ahead.},
      {name: is_short_history, data_type: boolean, description: "Whether it rests on under 24 months of counts, which makes it a simple forecast."},
      *is_stale, *is_replay, *is_simulated, *as_of, *run_id, *model_forecast,
    ]

  - name: annual_forecasts
    description: One row per destination and year that is not fully counted. Counts so far plus forecasts, with an interval from correlated paths.
    data_tests:
      - one_row_per: {name: one_total_per_year, arguments: {key: "destination, year"}}
      - ordered_quantiles: {name: annual_quantiles_are_ordered, config: {where: missing_months = 0}}
    columns: [
      *destination, *year, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      *counted_visitors, *counted_months, *missing_months, *previous_year, *growth, *is_stale,
    ]

  - name: group_forecasts
    description: One row per group and month. The sum of its members' forecasts, or counts where known, with its own interval.
    columns: [
      *group_key, *month, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *is_stale,
      *model_forecast, *previous_forecast, *change, *origin, *horizon, *is_nowcast, *as_of, *run_id,
    ]

  - name: group_annual_forecasts
    description: One row per group and year, as annual_forecasts.
    columns: [
      *group_key, *year, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      *counted_visitors, *counted_months, *missing_months, *previous_year, *growth, *is_stale,
    ]

  - name: model_forecasts
    description: One row per destination, model and month. What each member of the ensemble forecasts, before events.
    data_tests:
      - ordered_quantiles: {name: member_quantiles_are_ordered}
    columns: [
      *destination, *model, *month,
      {name: weight, data_type: double, description: The model's share of the published forecast.},
      *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *horizon,
    ]

  - name: forecast_history
    description: One row per run, destination or group, and month. Every forecast ever published, never rewritten. A rerun that changes nothing adds no rows.
    data_tests:
      - one_row_per: {name: history_has_no_duplicates, arguments: {key: "run_id, destination, month"}}
    columns: [
      *run_id, *key_or_group, *month, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      *as_of, *origin, *horizon, *is_replay,
      {name: is_withdrawn, data_type: boolean, description: Whether the publication was rolled back.},
      *model_forecast, *is_group,
    ]

  - name: track_record
    description: One row per run, destination or group, and counted month. Published forecasts beside what happened. It holds replays only until there is a live publication.
    columns: [
      *run_id, *key_or_group, *month, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95, *actual,
      {name: error, data_type: double, description: forecast minus actual.},
      {name: percent_error, data_type: double, description: The absolute error as a percentage of the actual; null where that is zero.},
      {name: quantile_loss, data_type: double, description: "Twice the mean pinball loss over q10 to q90, in visitors."},
      {name: is_within_80, data_type: boolean, description: Whether the actual fell from q10 to q90.},
      *as_of, *origin, *horizon, *is_replay, *is_group, *model_forecast,
      {name: model_error, data_type: double, description: "model_forecast minus actual: the error before events."},
    ]

  - name: backtests
    description: One row per destination or group, model, origin and counted month. What would have been forecast from what was known then, events included. Groups have only the ensemble.
    data_tests:
      - holds: {name: backtests_look_forward, arguments: {condition: month > origin and origin < as_of}}
    columns: [
      *key_or_group, *model, *origin, *month, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      *actual, *horizon, *as_of,
      {name: seasonal_error, data_type: double, description: "The mean absolute 12-month change up to the origin, which scales MASE; null if there is none."},
      *is_reconstructed, *is_biased, *is_group,
      {name: missing_models, data_type: varchar, description: "For a destination's ensemble, the members of its live forecast that this origin lacks; otherwise null."},
    ]

  - name: backtest_metrics
    description: One row per destination or group, model and horizon band, on the origins that all of its backtested models share.
    columns:
      - *key_or_group
      - *model
      - {name: horizon_band, data_type: varchar, description: "Months ahead: 01-03, 04-06, 07-12, 13-24, or all."}
      - {name: mape, data_type: double, description: "Mean absolute percentage error, over months with visitors."}
      - {name: mae, data_type: double, description: "Mean absolute error, in visitors."}
      - {name: rmse, data_type: double, description: "Root mean squared error, in visitors."}
      - {name: mase, data_type: double, description: Mean absolute error over the history's mean 12-month change.}
      - {name: quantile_loss, data_type: double, description: "Twice the mean pinball loss over q10 to q90, on the scale of MASE."}
      - {name: coverage_80, data_type: double, description: The share of actuals from q10 to q90; 0.8 is ideal.}
      - {name: skill, data_type: double, description: The share of seasonal naive's mean absolute error that the model avoids; below 0 is worse.}
      - {name: origins, data_type: integer, description: How many origins were scored.}
      - {name: months, data_type: integer, description: How many forecasts were scored.}
      - {name: mape_months, data_type: integer, description: "How many of those had visitors, and so count in MAPE."}
      - *is_reconstructed
      - *is_biased

  - name: leaderboard
    description: One row per model. Its backtest metrics, averaged over the destinations at which the most models were backtested.
    columns:
      - *model
      - {name: mase, data_type: double, description: The mean of the destinations' MASE.}
      - {name: mape, data_type: double, description: The mean of their MAPE.}
      - {name: coverage_80, data_type: double, description: The mean share of actuals from q10 to q90; 0.8 is ideal.}
      - {name: destinations, data_type: integer, description: How many destinations were scored.}

  - name: capacity_risk
    description: One row per destination with a capacity, and month.
    data_tests:
      - holds: {name: risks_are_probabilities, arguments: {condition: probability between 0 and 1 and expected_excess >= 0}}
    columns:
      - *destination
      - *month
      - {name: capacity, data_type: double, description: The visitors that the month can carry.}
      - *forecast
      - {name: probability, data_type: double, description: "The chance of more visitors than that, from 0 to 1."}
      - {name: expected_excess, data_type: double, description: "Visitors above capacity, averaged over all outcomes."}

  - name: scenario_forecasts
    description: One row per scenario, destination and month. A what-if, beside the published forecast.
    columns: [
      *scenario,
      *destination, *month, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      *baseline, *difference,
    ]

  - name: model_runs
    description: One row per run, destination and model, saying how its fits went.
    columns:
      - *run_id
      - *destination
      - {name: model, data_type: varchar, description: The model's name; 'forum_text' is the topics and the text CNN.}
      - {name: status, data_type: varchar, description: "Of the live fit: fitted, skipped or failed."}
      - {name: reason, data_type: varchar, description: "Why it was skipped, or the error of a fit that failed."}
      - {name: settings, data_type: varchar, description: "The live fit's settings, chosen or given."}
      - {name: fits, data_type: integer, description: "Fits and searches computed, backtests included."}
      - {name: reused_fits, data_type: integer, description: "Fits whose inputs had not changed, taken from before."}
      - {name: failed_fits, data_type: integer, description: Fits that failed.}
      - {name: seconds, data_type: double, description: Worker time spent.}
      - *is_replay
