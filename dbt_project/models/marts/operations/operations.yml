models:
  - name: runs
    description: One row per run, up to the one that published this file.
    columns:
      - {name: run_id, data_type: integer, description: The run's number.}
      - {name: as_of, data_type: date, description: The day whose knowledge it used.}
      - {name: verdict, data_type: varchar, description: "clean, degraded (published, with something to mend) or failed."}
      - {name: summary, data_type: varchar, description: What happened.}
      - {name: is_replay, data_type: boolean, description: Whether it replayed a past date.}
      - {name: is_published, data_type: boolean, description: Whether it replaced the published file.}
      - {name: is_withdrawn, data_type: boolean, description: Whether that publication was rolled back.}
      - {name: started_at, data_type: timestamp, description: When it began (UTC).}
      - {name: finished_at, data_type: timestamp, description: When it ended (UTC).}

  - name: quality_checks
    description: One row per run, check and thing checked. A download is checked once, when it is new.
    columns:
      - {name: run_id, data_type: integer, description: The run that made the check; see runs.}
      - {name: tool, data_type: varchar, description: "great_expectations (downloads), dbt (tables) or gate (forecasts)."}
      - {name: check_name, data_type: varchar, description: What was checked.}
      - {name: destination, data_type: varchar, description: The destination's key; null for a check of a whole table.}
      - {name: subject, data_type: varchar, description: The feature or table.}
      - {name: is_passed, data_type: boolean, description: Whether the check held.}
      - {name: detail, data_type: varchar, description: "What was wrong, with offending rows."}
      - {name: download_id, data_type: integer, description: The download that was judged.}
      - {name: accepted_at, data_type: timestamp, description: When the failure was overruled with `highseason accept` (UTC).}
      - {name: acceptance_note, data_type: varchar, description: The reason given for that.}
      - {name: is_replay, data_type: boolean, description: Whether the run was a replay of a past date.}
