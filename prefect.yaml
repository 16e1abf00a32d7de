# For a Prefect server and worker of your own; `highseason serve` needs none of this.
# Set HIGHSEASON_PROJECT to the project's folder as the worker sees it, then `prefect deploy --all`.
name: highseason
pull: []  # the flows are installed with the package

definitions:
  shared: &shared
    name: monthly
    parameters:
      project: "{{ $HIGHSEASON_PROJECT }}"
    work_pool:
      name: highseason

deployments:
  - <<: *shared
    entrypoint: flows.monthly.monthly
    schedules:
      - cron: "0 6 3 * *"  # keep it the same as [schedule] in highseason.toml
        timezone: UTC
  - {<<: *shared, name: alone, entrypoint: flows.ingest.ingest}
  - {<<: *shared, name: alone, entrypoint: flows.build.build}
  - {<<: *shared, name: alone, entrypoint: flows.train.train}
  - {<<: *shared, name: alone, entrypoint: flows.publish.publish}
