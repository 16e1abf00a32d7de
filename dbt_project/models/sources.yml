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
      - name: model_runs

  - name: results
    description: What training found in the latest runs.
    database: raw
    tables:
      - name: model_forecasts
      - name: backtests
      - name: annual_forecasts
      - name: capacity_risk
      - name: scenario_forecasts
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
      - name: calendar
