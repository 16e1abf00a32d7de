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
    marts:  # exactly these are published
      +materialized: table
      +contract:
        enforced: true
