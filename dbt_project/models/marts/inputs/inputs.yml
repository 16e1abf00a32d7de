anchors:
  - &destination {name: destination, data_type: varchar, constraints: [type: not_null], description: The destination's key in highseason.toml.}
  - &month {name: month, data_type: date, constraints: [type: not_null], description: The first day of the month.}
  - &feature {name: feature, data_type: varchar, constraints: [type: not_null], description: "visitors, cases, trends:<keyword>, wikipedia:<article>, posts:<forum> or signal:<name>."}
  - &value {name: value, data_type: double, constraints: [type: not_null], description: The value in its source's unit. A month that was not reported has no row.}
  - &note {name: note, data_type: varchar, description: "'closed' for a closed month; '<1' for search interest below 1, which is stored as 0.5."}
  - &yoy_change {name: yoy_change, data_type: double, description: The change from the same month a year before; 0.1 is a rise of 10%.}

models:
  - name: feature_versions
    description: One row per destination, feature, month and version. Every value that was ever current, and when. Forecasts and backtests read only this.
    data_tests:
      - holds: {name: counts_are_not_negative, arguments: {condition: "feature != 'visitors' or value >= 0"}}
    columns:
      - *destination
      - *feature
      - *month
      - *value
      - *note
      - {name: known_from, data_type: date, constraints: [type: not_null], description: The first day on which this value was known.}
      - {name: known_until, data_type: date, description: The day on which it was revised or withdrawn; null while it holds.}
      - {name: is_reconstructed, data_type: boolean, description: "Whether known_from comes from the source's publication lag, because the month is older than the first download."}
      - {name: is_biased, data_type: boolean, description: Whether a post count rests on last-post dates or on reply counts that were read later.}

  - name: visitors
    description: One row per destination and month, from its first count to its last.
    data_tests:
      - one_row_per: {name: one_count_per_month, arguments: {key: "destination, month"}}
    columns:
      - *destination
      - *month
      - {name: visitors, data_type: double, description: The count; null if the month was not reported.}
      - *yoy_change
      - {name: is_closed, data_type: boolean, description: Whether the source says that the site was closed.}

  - name: signals
    description: One row per destination, signal and month, as currently known.
    columns: [*destination, *feature, *month, *value, *yoy_change, *note]

  - name: features
    description: One row per destination and month, from its first count through the last month forecast, with its inputs side by side.
    data_tests:
      - one_row_per: {name: one_feature_row_per_month, arguments: {key: "destination, month"}}
    columns:
      - *destination
      - *month
      - {name: visitors, data_type: double, description: The count; null if not reported.}
      - {name: visitors_yoy_change, data_type: double, description: The count's change from a year before; 0.1 is a rise of 10%.}
      - {name: cases, data_type: double, description: New COVID-19 cases in the country; null if not reported.}
      - {name: trends, data_type: double, description: "Google Trends interest from 0 to 100, averaged over the keywords."}
      - {name: trends_yoy_change, data_type: double, description: The keywords' mean change from a year before.}
      - {name: wikipedia_views, data_type: double, description: Page views of its articles.}
      - {name: posts, data_type: double, description: Questions plus replies in its forums.}
      - {name: year, data_type: integer, description: The calendar year.}
      - {name: month_of_year, data_type: integer, description: 1 for January to 12 for December.}
      - {name: days, data_type: integer, description: Days in the month.}
      - {name: easter_days, data_type: double, description: "Days of the Easter holiday in the month, by the country's rite."}
      - {name: other_holiday_days, data_type: double, description: Days of the country's other moving holidays in the month.}

  - name: source_status
    description: One row per destination and source, saying how its last fetch went.
    data_tests:
      - one_row_per: {name: one_status_per_source, arguments: {key: "destination, source"}}
    columns:
      - *destination
      - {name: source, data_type: varchar, description: "visitors, cases, trends, wikipedia, forum:<name> or signal:<name>."}
      - {name: provider, data_type: varchar, description: The service or file that it comes from.}
      - {name: status, data_type: varchar, description: "ok, overdue (counts over two months later than their lag), failed, quarantined, retracted, unfinished, off or not_fetched."}
      - {name: message, data_type: varchar, description: What is wrong and what to do; null when all is well.}
      - {name: last_month, data_type: date, description: The last month that has a value.}
      - {name: age_months, data_type: integer, description: Whole months since that one; 0 is up to date.}
      - {name: last_tried_at, data_type: timestamp, description: When it was last asked (UTC).}
      - {name: last_answered_at, data_type: timestamp, description: When it last answered (UTC).}
