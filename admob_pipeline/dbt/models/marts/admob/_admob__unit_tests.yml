unit_tests:
  - name: money_is_exact_and_ratios_come_from_sums
    model: admob__app_report
    given:
      - input: ref('int_admob__app_days')
        format: csv
        rows: |
          stream_name,publisher_id,date_day,estimated_earnings_micros,impressions,clicks,matched_requests
          s,small,2025-03-01,300000,200,50,400
          s,huge,2025-03-01,9007199254740993,0,0,0
      - input: ref('admob__days')
        format: csv
        rows: |
          stream_name,publisher_id,date_day,is_revenue_source
          s,small,2025-03-01,true
          s,huge,2025-03-01,true
      - {input: ref('int_admob__names'), rows: []}
    expect:
      rows:
        - {publisher_id: small, estimated_earnings: "0.300000", ecpm: 1.5, ctr: 0.25, show_rate: 0.5}
        - {publisher_id: huge, estimated_earnings: "9007199254.740993", ecpm: null, ctr: null, show_rate: null}

  - name: a_day_ends_in_its_own_zone_and_freezes_in_pacific
    model: admob__days
    given:
      - input: ref('stg_admob__days')
        format: csv
        rows: |
          stream_name,publisher_id,date_day,reporting_time_zone
          s,tokyo,2025-03-01,Asia/Tokyo
          s,london,2025-03-01,Europe/London
          s,arrived,2025-03-01,UTC
          s,young,2025-03-01,UTC
          s,settled,2025-03-01,UTC
          s,samoa,2025-06-30,Pacific/Pago_Pago
      - input: ref('stg_admob__receipts')
        format: csv
        rows: |
          stream_name,publisher_id,date_day,status,row_count,checked_at
          s,tokyo,2025-03-01,whole,0,2025-03-01 15:00Z
          s,london,2025-03-01,whole,0,2025-03-01 23:59Z
          s,arrived,2025-03-01,whole,0,2025-03-02 04:00Z
          s,young,2025-03-01,whole,0,2025-03-03 23:59Z
          s,settled,2025-03-01,whole,0,2025-03-04 00:00Z
          s,winter early,2024-12-15,whole,0,2025-01-01 10:59Z
          s,winter,2024-12-15,whole,0,2025-01-01 11:00Z
          s,summer,2025-06-15,whole,0,2025-07-01 10:00Z
          s,frozen but young,2025-06-29,whole,0,2025-07-01 10:00Z
          s,samoa,2025-06-30,whole,0,2025-07-01 10:00Z
          s,incomplete,2024-02-29,whole,1,2025-07-01 10:00Z
      - {input: ref('stg_admob__reads'), rows: []}
    expect:
      format: csv
      rows: |
        publisher_id,is_partial_day,is_arriving,is_settled,is_final
        tokyo,false,true,false,false
        london,true,true,false,false
        arrived,false,false,false,false
        young,false,false,false,false
        settled,false,false,true,false
        winter early,false,false,true,false
        winter,false,false,true,true
        summer,false,false,true,true
        frozen but young,false,false,false,false
        samoa,true,true,false,false
        incomplete,false,false,true,false

  - name: a_month_has_its_own_length
    model: admob__months
    given:
      - input: ref('admob__days')
        rows:
          - {publisher_id: p, date_day: 2024-02-29, is_revenue_source: true}
          - {publisher_id: p, date_day: 2024-12-01, is_revenue_source: true}
    expect:
      rows: [{date_month: 2024-02-01, days_in_month: 29}, {date_month: 2024-12-01, days_in_month: 31}]

  - name: only_a_settled_difference_beyond_rounding_is_a_mismatch
    model: admob__reconciliation
    given:
      - input: ref('int_admob__app_days')
        format: csv
        rows: |
          stream_name,publisher_id,date_day,currency_code,estimated_earnings_micros,row_count
          daily_totals,rounding,2025-03-01,USD,100,1
          mediation_reports,rounding,2025-03-01,USD,95,4
          daily_totals,loss,2025-03-01,USD,100,1
          mediation_reports,loss,2025-03-01,USD,94,4
          daily_totals,recent,2025-03-01,USD,100,1
          daily_totals,two syncs,2025-03-01,USD,100,1
          daily_totals,restated,2025-03-01,USD,100,1
          daily_totals,new currency,2025-03-01,EUR,100,1
          mediation_reports,new currency,2025-03-01,USD,110,1
          daily_totals,cut short,2025-03-01,USD,100,1
          daily_totals,never read,2025-03-01,USD,100,1
      - input: ref('admob__days')
        format: csv
        rows: |
          stream_name,publisher_id,date_day,read_at,standing,is_settled,row_count,total_earnings_micros
          daily_totals,rounding,2025-03-01,2025-03-05 00:00Z,loaded,true,1,100
          mediation_reports,rounding,2025-03-01,2025-03-05 00:00Z,loaded,true,4,100
          daily_totals,loss,2025-03-01,2025-03-05 00:00Z,loaded,true,1,100
          mediation_reports,loss,2025-03-01,2025-03-05 00:00Z,loaded,true,4,100
          daily_totals,recent,2025-03-01,2025-03-03 23:59Z,loaded,false,1,100
          mediation_reports,recent,2025-03-01,2025-03-03 23:59Z,loaded,false,0,100
          daily_totals,two syncs,2025-03-01,2025-04-02 00:00Z,loaded,true,1,100
          mediation_reports,two syncs,2025-03-01,2025-03-20 00:00Z,loaded,true,0,100
          daily_totals,restated,2025-03-01,2025-04-02 00:00Z,loaded,true,1,100
          mediation_reports,restated,2025-03-01,2025-04-02 00:00Z,loaded,true,0,0
          daily_totals,new currency,2025-03-01,2025-04-02 00:00Z,loaded,true,1,100
          mediation_reports,new currency,2025-03-01,2025-04-03 00:00Z,loaded,true,1,110
          daily_totals,cut short,2025-03-01,2025-03-20 00:00Z,loaded,true,1,100
          mediation_reports,cut short,2025-03-01,2025-03-20 00:00Z,unconfirmed,true,1,
          daily_totals,never read,2025-03-01,2025-03-20 00:00Z,loaded,true,1,100
    expect:
      format: csv
      rows: |
        publisher_id,currency_code,difference_micros,is_comparable,is_mismatch
        rounding,USD,-5,true,false
        loss,USD,-6,true,true
        recent,USD,-100,false,false
        two syncs,USD,-100,true,true
        restated,USD,-100,false,false
        new currency,EUR,-100,false,false
        new currency,USD,110,false,false
        cut short,USD,-100,false,false
        never read,USD,,false,false
