# All rows here are made up.
unit_tests:
  - name: a_revision_ends_one_version_and_begins_another
    model: int_series_versions
    given:
      - input: ref('stg_downloads')
        format: csv
        rows: |
          download_id,destination,feature,lag,sequence,current_from,current_until,first_downloaded_on,is_late_discovery
          1,a,visitors,1,1,2024-06-03,2024-07-03,2024-06-03,false
          2,a,visitors,1,2,2024-07-03,,2024-06-03,false
      - input: ref('stg_observations')
        format: csv
        rows: |
          download_id,month,value
          1,2024-01-01,10
          1,2024-02-01,20
          2,2024-01-01,10
          2,2024-02-01,25
          2,2024-03-01,30
    expect:
      format: csv
      rows: |
        month,value,known_from,known_until,is_reconstructed
        2024-01-01,10,2024-03-01,,true
        2024-02-01,20,2024-04-01,2024-07-03,true
        2024-02-01,25,2024-07-03,,false
        2024-03-01,30,2024-07-03,,false

  - name: later_replies_count_only_from_when_they_were_seen
    model: int_post_versions
    given:
      - input: ref('int_post_changes')
        format: csv
        rows: |
          destination,source,month,known_from,added_posts,is_biased
          a,forum:x,2024-01-01,2024-02-03,3,false
          a,forum:x,2024-01-01,2024-02-03,1,false
          a,forum:x,2024-01-01,2024-03-03,2,false
      - input: ref('int_forum_months')
        format: csv
        rows: |
          destination,source,month,known_from,completed_on
          a,forum:x,2024-01-01,2024-02-03,2024-02-03
          a,forum:x,2024-02-01,2024-03-03,2024-03-03
    expect:
      format: csv
      rows: |
        feature,month,value,known_from,known_until
        posts:x,2024-01-01,4,2024-02-03,2024-03-03
        posts:x,2024-01-01,6,2024-03-03,
        posts:x,2024-02-01,0,2024-03-03,

  - name: yearly_change_compares_the_same_month_and_survives_zero
    model: int_current_features
    given:
      - input: source('settings', 'run')
        rows: [{shown_as_of: 2024-06-01}]
      - input: ref('feature_versions')
        format: csv
        rows: |
          destination,feature,month,value,known_from
          a,visitors,2023-01-01,0,2023-02-01
          a,visitors,2023-02-01,100,2023-03-01
          a,visitors,2024-01-01,50,2024-02-01
          a,visitors,2024-02-01,125,2024-03-01
          a,visitors,2024-06-01,999,2024-07-01
    expect:
      format: csv
      rows: |
        month,yoy_change
        2023-01-01,
        2023-02-01,
        2024-01-01,
        2024-02-01,0.25

  - name: models_are_scored_only_on_origins_that_they_share
    model: backtest_metrics
    given:
      - input: ref('backtests')
        format: csv
        rows: |
          destination,model,origin,horizon,forecast,actual,seasonal_error
          a,seasonal_naive,2024-01-01,1,80,100,10
          a,seasonal_naive,2024-02-01,1,500,100,10
          a,tft,2024-01-01,1,105,100,10
    expect:
      format: csv
      rows: |
        model,horizon_band,mape,mase,skill,origins
        seasonal_naive,all,20,2,0,1
        seasonal_naive,01-03,20,2,0,1
        tft,all,5,0.5,0.75,1
        tft,01-03,5,0.5,0.75,1

  - name: a_revision_is_split_by_cause_and_adds_up
    model: revision_history
    given:
      - input: ref('int_comparisons')
        rows:
          - {key: a, destination: a, run_id: 2, previous_run_id: 1, earlier_origin: 2024-01-01, last_month: 2024-04-01}
      - input: source('settings', 'periods')
        rows: [{period: winter, first_month: 1, length: 4}]
      - input: ref('int_forecast_lines')
        format: csv
        rows: |
          run_id,destination,month,visitors,model_forecast,event_factor,is_forecast
          1,a,2022-02-01,100,,,false
          2,a,2022-02-01,100,,,false
          1,a,2023-02-01,100,,,false
          2,a,2023-02-01,107,,,false
          1,a,2024-01-01,100,,,false
          1,a,2024-02-01,100,100,1,true
          1,a,2024-03-01,150,100,1.5,true
          1,a,2024-04-01,100,100,1,true
          2,a,2024-01-01,101,,,false
          2,a,2024-02-01,120,,,false
          2,a,2024-03-01,165,110,1.5,true
          2,a,2024-04-01,55,110,0.5,true
    expect:
      format: csv
      rows: |
        year,cause,change
        2023,new_counts,0
        2023,revised_counts,7
        2023,events,0
        2023,outlook,0
        2024,new_counts,20
        2024,revised_counts,1
        2024,events,-55
        2024,outlook,25
