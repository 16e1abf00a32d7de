name: highseason
profile: highseason
config-version: 2

flags:
  send_anonymous_usage_stats: false

models:
  highseason:
    staging:
      +materialized: view
      +schema: staging
    intermediate:
      +materialized: table
      +schema: intermediate
    unpublished:  # what the flows read, and analysts never get
      +materialized: table
      +schema: unpublished
      +contract:
        enforced: true
    marts:  # exactly these are published
      +materialized: table
      +contract:
        enforced: true
      operations:  # read at the export, by when the run has its verdict and all of its checks
        +materialized: view
