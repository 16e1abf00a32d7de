anchors:
  - &destination {name: destination, data_type: varchar, constraints: [type: not_null], description: The destination's key in highseason.toml.}
  - &month {name: month, data_type: date, constraints: [type: not_null], description: The first day of the month.}
  - &year {name: year, data_type: integer, constraints: [type: not_null], description: The calendar year.}
  - &run_id {name: run_id, data_type: integer, description: The run that made the forecast; see runs.}
  - &as_of {name: as_of, data_type: date, description: The day whose knowledge the forecast was made from.}
  - &is_group {name: is_group, data_type: boolean, description: Whether it is a group's total.}
  - &key {name: key, data_type: varchar, constraints: [type: not_null], description: The key of the destination or group.}
  - &period {name: period, data_type: varchar, constraints: [type: not_null], description: "'year', or a period of the settings."}
  - &period_year {name: year, data_type: integer, constraints: [type: not_null], description: The year in which the period starts.}
  - &target {name: target, data_type: double, description: "Its target in the settings, if it has one."}
  - &target_probability {name: target_probability, data_type: double, description: "The chance of reaching the target, from 0 to 1."}
  - &cause {name: cause, data_type: varchar, description: "new_counts (counts against their forecasts), revised_counts, events (added, edited or removed) or outlook (the models' view of the months ahead)."}
  - &revision {name: change, data_type: double, description: Visitors by which this cause moved the total. The four causes add up to its whole change.}
  - &previous_as_of {name: previous_as_of, data_type: date, description: The day of the forecast that it is compared with.}
  - &pin {name: pin, data_type: varchar, constraints: [type: not_null], description: The name given with `highseason pin`.}
  - &pinned_forecast {name: pinned_forecast, data_type: double, description: What the pinned publication forecast.}
  - &pinned_q10 {name: pinned_q10, data_type: double, description: The low end of its 80% interval.}
  - &pinned_q90 {name: pinned_q90, data_type: double, description: The high end of its 80% interval.}
  - &latest {name: latest, data_type: double, description: "The count if there is one, and otherwise the current forecast."}
  - &since_pin {name: change, data_type: double, description: latest minus pinned_forecast.}
  - &is_counted {name: is_counted, data_type: boolean, description: Whether latest is a count.}
  - &scenario {name: scenario, data_type: varchar, description: The scenario's key in highseason.toml.}
  - &baseline {name: baseline, data_type: double, description: The published forecast.}
  - &difference {name: difference, data_type: double, description: forecast minus baseline.}
  - &is_replay {name: is_replay, data_type: boolean, description: Whether the run was a replay of a past date.}
  - &is_stale {name: is_stale, data_type: boolean, description: "Whether the last run could not renew the forecast, so that an older one stands."}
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

models:
  - name: period_forecasts
    description: One row per destination or group, period and year that is not fully counted. Counts so far plus forecasts, with the range of its own paths.
    data_tests:
      - one_row_per: {name: one_total_per_period, arguments: {key: "key, period, year"}}
      - ordered_quantiles: {name: period_quantiles_are_ordered, config: {where: missing_months = 0}}
    columns: [
      *key, *period, *period_year, *is_group, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      {name: growth, data_type: double, description: "The change from the same period a year before; 0.1 is a rise of 10%. Null unless every member reported all of that one."},
      {name: share_of_base_year, data_type: double, description: The total over that of the same period in base_year; 1.1 is 10% above it.},
      *target, *target_probability,
      {name: first_month, data_type: date, description: The period's first month.},
      {name: last_month, data_type: date, description: Its last month.},
      *counted_visitors, *counted_months, *missing_months, *previous_year,
      {name: base_year_visitors, data_type: double, description: The same period's total in base_year.},
      *is_stale,
    ]

  - name: paths
    description: One row per destination, month and path. A path is one possible future, the same for all destinations; sum within paths for the range of any total. Months run from the start of the earliest open period, and a counted month is the same on every path.
    columns: [
      *destination, *month,
      {name: path, data_type: smallint, description: "The path's number, from 1 to 1,000. A large project has fewer."},
      {name: visitors, data_type: float, description: The month's visitors on that path.},
    ]

  - name: events
    description: One row per event and destination, as the forecast applied it.
    columns:
      - {name: event, data_type: varchar, constraints: [type: not_null], description: The event's key in highseason.toml.}
      - *destination
      - {name: first_month, data_type: date, description: Its first month.}
      - {name: last_month, data_type: date, description: Its last month; null for a lasting change.}
      - {name: change, data_type: double, description: "Its size as a share, stated or learned; -0.4 is a fall of 40%."}
      - {name: visitors, data_type: double, description: "Or this destination's part of its visitors a month."}
      - {name: is_learned, data_type: boolean, description: Whether the size comes from the event's counted months.}
      - {name: known_from, data_type: date, description: The first day that sees all of it; null until a live run has seen it.}
      - {name: note, data_type: varchar, description: Its note in the settings.}

  - name: scenario_totals
    description: One row per scenario, destination or group that it changes, period and year.
    columns: [
      *scenario, *key, *period, *period_year, *is_group, *forecast, *q05, *q10, *q20, *q30, *q40, *q50, *q60, *q70, *q80, *q90, *q95,
      *baseline, *difference, *target, *target_probability,
    ]

  - name: revisions
    description: One row per destination or group, calendar year and cause. Why the total changed since the last publication. A group's members add up to it, and a stale forecast has not changed.
    columns: [*key, *year, *cause, *revision, *is_group, *as_of, *previous_as_of, *is_stale]

  - name: revision_history
    description: One row per run, destination or group, period, year and cause. Every revision so far; sum over runs to explain a longer span.
    columns: [
      *run_id, *key, *period, *period_year, *cause, *revision, *is_group, *as_of,
      {name: previous_run_id, data_type: integer, description: The run that it is compared with.},
      *previous_as_of,
    ]

  - name: pins
    description: One row per named publication.
    columns: [*pin, *run_id, *as_of, *is_replay, {name: pinned_at, data_type: timestamp, description: When it was pinned (UTC).}]

  - name: pinned_totals
    description: One row per pin, destination or group, period and year. The pinned total beside the latest.
    columns: [*pin, *key, *period, *period_year, *is_group, *pinned_forecast, *pinned_q10, *pinned_q90, *latest, *since_pin, *is_counted]

  - name: pinned_forecasts
    description: One row per pin, destination or group, and month. The pinned forecast beside the latest.
    columns: [*pin, *key, *month, *is_group, *pinned_forecast, *pinned_q10, *pinned_q90, *latest, *since_pin, *is_counted]
