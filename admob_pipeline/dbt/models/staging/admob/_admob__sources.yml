sources:
  - name: admob_streams
    description: >
      The connector's streams, loaded by `admob sync`, Airbyte, PyAirbyte or a Singer target. Any of them may be absent,
      but not all.
    database: "{{ var('admob_raw_database', target.database) }}"
    schema: "{{ var('admob_raw_schema') }}"
    tables:
      - name: report_days
        identifier: "{{ var('admob_stream_prefix', '') }}report_days"
        description: A receipt for each report, account and day. Every sync renews them, so they tell its freshness.
        config:
          loaded_at_field: checked_at
          freshness: &each_sync {warn_after: {count: 12, period: hour}, error_after: {count: 48, period: hour}}
      - name: apps
        identifier: "{{ var('admob_stream_prefix', '') }}apps"
        description: Each account's apps.
        config: {loaded_at_field: synced_at, freshness: *each_sync}
      - name: daily_totals
        identifier: "{{ var('admob_stream_prefix', '') }}daily_totals"
        description: All revenue by day and app.
        # Only days that changed are sent, so old rows may just mean that nothing was earned.
        config: &on_change {loaded_at_field: synced_at, freshness: {warn_after: {count: 48, period: hour}}}
      - name: mediation_reports
        identifier: "{{ var('admob_stream_prefix', '') }}mediation_reports"
        description: The same revenue by ad unit, country, format, mediation group, ad source and its instance.
        config: *on_change
      - name: ad_units
        identifier: "{{ var('admob_stream_prefix', '') }}ad_units"
        description: Each app's ad units.
      - name: mediation_groups
        identifier: "{{ var('admob_stream_prefix', '') }}mediation_groups"
        description: Each account's mediation groups, with their lines.
      - name: network_reports
        identifier: "{{ var('admob_stream_prefix', '') }}network_reports"
        description: The AdMob Network's part of the revenue. The marts only hold its rows to their receipts.
      - name: network_ad_type_reports
        identifier: "{{ var('admob_stream_prefix', '') }}network_ad_type_reports"
        description: The same by ad type.
      - name: campaign_reports
        identifier: "{{ var('admob_stream_prefix', '') }}campaign_reports"
        description: House ad campaigns. The marts only hold its rows to their receipts.
