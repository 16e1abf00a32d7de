models:
  - name: kept_results
    description: One row per destination and run whose results a publication may still show. The rest are pruned.
    columns:
      - {name: destination, data_type: varchar, constraints: [type: not_null]}
      - {name: run_id, data_type: integer, constraints: [type: not_null]}

  - name: run_outcomes
    description: One row per destination or group, saying how this run ended for it.
    columns:
      - {name: destination, data_type: varchar, constraints: [type: primary_key]}
      - {name: is_group, data_type: boolean}
      - {name: reason, data_type: varchar}
      - {name: is_renewed, data_type: boolean}
      - {name: has_forecast, data_type: boolean}

  - name: run_messages
    description: One row per destination and line of this run's summary. A problem makes the run degraded.
    columns:
      - {name: priority, data_type: integer, constraints: [type: not_null]}
      - {name: destination, data_type: varchar, constraints: [type: not_null]}
      - {name: message, data_type: varchar}
      - {name: is_problem, data_type: boolean, constraints: [type: not_null]}
