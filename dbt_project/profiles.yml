creatorsim:
  target: build
  outputs:
    build:
      type: duckdb
      path: "{{ env_var('DBT_BUILD_DATABASE') }}"
      schema: private
      threads: 1  # DuckDB already spreads each model over the cores
      config_options:  # as in pipeline/storage/database.py, or the two could not share the file
        autoinstall_known_extensions: false
        storage_compatibility_version: v1.0.0
        memory_limit: 1GB
      settings:
        enable_progress_bar: false
