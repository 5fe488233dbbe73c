admob:
  target: "{{ env_var('ADMOB_DBT_TARGET', 'duckdb') }}"
  outputs:
    duckdb:
      type: duckdb
      # DuckDB names a database after its file. An alias keeps that name out of the SQL.
      path: ":memory:"
      attach:
        - path: "{{ env_var('ADMOB_DUCKDB_PATH', 'admob.duckdb') }}"
          alias: warehouse
          type: duckdb
      database: warehouse
      schema: admob_staging
      threads: 1
      config_options:
        # Most larger work spills to temp_directory. `admob sync` sets the limit by the size of the history.
        memory_limit: "{{ env_var('ADMOB_DUCKDB_MEMORY', '2GB') }}"
        temp_directory: "{{ env_var('ADMOB_DUCKDB_PATH', 'admob.duckdb') }}.tmp"
        threads: 2
        preserve_insertion_order: false
    postgres:
      type: postgres
      # libpq reads its other variables itself: PGSSLMODE, PGSSLROOTCERT, PGOPTIONS and so on.
      host: "{{ env_var('PGHOST', 'localhost') }}"
      port: "{{ env_var('PGPORT', '5432') | as_number }}"
      user: "{{ env_var('PGUSER', 'postgres') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'postgres') }}"
      schema: admob_staging
      threads: 2
