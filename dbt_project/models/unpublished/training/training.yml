models:
  - name: forum_titles
    description: One row per forum thread. Its title is its author's text, so it is never published.
    columns:
      - {name: destination, data_type: varchar, constraints: [type: not_null]}
      - {name: month, data_type: date, constraints: [type: not_null]}
      - {name: title, data_type: varchar, constraints: [type: not_null]}
      - {name: known_from, data_type: date, constraints: [type: not_null]}
      - {name: known_until, data_type: date}

  - name: previous_forecasts
    description: One row per destination or group. The forecast that stood on this run's date, among runs of its kind, for the gate.
    columns:
      - {name: destination, data_type: varchar, constraints: [type: primary_key]}
      - {name: months, data_type: "date[]"}
      - {name: medians, data_type: "double[]"}
      - {name: recent_visitors, data_type: double}
      - {name: origin, data_type: date}
      - {name: forecast_hash, data_type: varchar}
      - {name: forecast_run_id, data_type: integer}
      - {name: is_overruled, data_type: boolean}
      - {name: run_id, data_type: integer}
