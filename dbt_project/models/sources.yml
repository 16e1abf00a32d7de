sources:
  - name: store
    description: The system of record.
    database: raw
    tables:
      - name: runs
      - name: downloads
      - name: observations
      - name: posts
      - name: fetches
      - name: checks
      - name: decisions
      - name: outcomes
      - name: forecasts
      - name: forecast_counts
      - name: period_forecasts
      - name: group_members
      - name: pins
      - name: model_runs

  - name: results
    description: What training found in the latest runs.
    database: raw
    tables:
      - name: model_forecasts
      - name: backtests
      - name: paths
      - name: events
      - name: capacity_risk
      - name: scenario_forecasts
      - name: scenario_totals
      - name: explanations
      - name: disruptions
      - name: forecast_notes
      - name: keywords
      - name: signal_value
      - name: topics
      - name: topic_scores
      - name: text_scores

  - name: settings
    description: The settings and the run being built, as tables.
    tables:
      - name: run
      - name: destinations
      - name: sources
      - name: keywords
      - name: group_members
      - name: periods
      - name: calendar
