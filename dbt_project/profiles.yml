# dbt writes to a file that each run makes anew. It can only read the store.
highseason:
  target: project
  outputs:
    project:
      type: duckdb
      # Both files are attached by alias: dbt reads `path` as a URL, which ends at a "#".
      path: ":memory:"
      database: build
      threads: 1
      config_options:
        autoinstall_known_extensions: false
      attach:
        - path: "{{ env_var('HIGHSEASON_BUILD_FILE') }}"
          alias: build
        - path: "{{ env_var('HIGHSEASON_STORE_FILE') }}"
          alias: raw
          read_only: true
