name: admob
config-version: 2
require-dbt-version: ">=1.11.0"
profile: admob

flags:
  send_anonymous_usage_stats: false
  # Tests compare models, so a run of some models must leave out those that need the others.
  indirect_selection: buildable

vars:
  admob_raw_schema: admob_raw
  admob_anomaly_factor: 2
  admob_anomaly_min_impressions: 200

models:
  admob:
    +materialized: table
    # BigQuery has no append, and its merge without a key is one.
    +incremental_strategy: "{{ 'merge' if target.type == 'bigquery' else 'append' }}"
    +on_schema_change: sync_all_columns
    +pre-hook: "{{ admob.join_by_hashing() }}"
    +post-hook: ["{{ admob.analyze_table() }}", "{{ admob.drop_temporary_tables() }}"]
    +schema: admob_staging
    marts:
      +schema: admob_marts

# They check the project and not the data, so a host project has no use for them.
unit_tests:
  admob:
    +enabled: "{{ (target.profile_name == 'admob') | as_bool }}"
