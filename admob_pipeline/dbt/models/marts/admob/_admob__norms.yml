anchors:
  - &date_day {name: date_day, description: The day in the account's time zone.}
  - &publisher_id {name: publisher_id, description: The AdMob account.}
  - &currency {name: currency_code, description: The currency of the row's money. Never add across it.}

models:
  - name: admob__norms
    description: >
      One row for each finished day and account, app or ad source. Each measure has its norm beside it: the median of
      the same weekday in the four weeks before, rounded down. Only finished days in the same currency count, and a week
      in which an app or ad source has no row counts as zero.
    data_tests:
      - unique_grain:
          arguments: {columns: [date_day, publisher_id, level, app_id, ad_source_id]}
          config: {tags: [exhaustive]}
    columns:
      - *date_day
      - *publisher_id
      - {name: level, description: "What the row is about: account, app or ad_source. Never add across it."}
      - {name: app_id, description: The app. Null on the other levels.}
      - {name: ad_source_id, description: The ad source. Null on the other levels.}
      - *currency
      - {name: weeks, description: "How many earlier weeks count, from 0 to 4. With none, the norms are null."}
      - {name: is_reliable, description: "The norm has three weeks and 1,000 impressions. Alerts judge only such rows."}
      - {name: estimated_earnings_micros, description: Revenue in millionths. An account's includes what is unattributed.}
      - {name: usual_earnings_micros, description: The norm of revenue.}
      - {name: lowest_earnings_micros, description: The lowest revenue of the earlier weeks.}
      - {name: highest_earnings_micros, description: The highest revenue of the earlier weeks.}
      - {name: impressions, description: Ads shown.}
      - {name: usual_impressions, description: The norm of impressions.}
      - {name: clicks, description: Ads clicked.}
      - {name: usual_clicks, description: The norm of clicks.}
      - {name: ad_requests, description: "Requests made, or offered to an ad source. Without daily_totals an app's are 0."}
      - {name: usual_ad_requests, description: The norm of requests.}
      - {name: matched_requests, description: Requests that were answered with an ad.}
      - {name: usual_matched_requests, description: The norm of matched requests.}
      - {name: row_count, description: An app's rows in mediation_reports. Null on the other levels.}
      - {name: usual_row_count, description: The norm of the row count.}
      - {name: lowest_row_count, description: The lowest row count of the earlier weeks.}
      - {name: highest_row_count, description: The highest row count of the earlier weeks.}
      - name: unattributed_micros
        description: The account's revenue that belongs to no row of the report behind this level. Never add it up.
      - {name: usual_unattributed_micros, description: The norm of unattributed revenue.}
      - {name: day_version, description: A hash that changes with the day's figures. Incremental runs go by it.}

  - name: admob__anomalies
    description: One row for each day, account, app and measure that is far from its norm.
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, publisher_id, app_id, measure]}}
    columns:
      - *date_day
      - *publisher_id
      - {name: app_id, description: The app.}
      - {name: app_name, description: The app's latest name.}
      - *currency
      - {name: measure, description: "revenue, in currency units, or row_count, of mediation_reports."}
      - {name: observed, description: The day's value. Zero if the app has no row.}
      - {name: expected, description: "Its norm, from admob__norms."}
      - {name: relative_change, description: "Observed less expected, over expected: -1 if it vanished."}

unit_tests:
  - name: a_norm_is_the_median_of_finished_weekdays_in_its_currency
    model: admob__norms
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('admob__days')
        format: csv
        rows: |
          stream_name,is_revenue_source,publisher_id,date_day,currency_code,row_count,unattributed_micros,is_finished
          daily_totals,true,p,2025-03-01,USD,1,0,true
          daily_totals,true,p,2025-03-08,USD,1,0,true
          daily_totals,true,p,2025-03-15,USD,1,0,true
          daily_totals,true,p,2025-03-22,USD,0,0,true
          daily_totals,true,p,2025-03-29,USD,1,0,true
          daily_totals,true,p,2025-04-05,USD,1,0,false
          daily_totals,true,p,2025-04-12,JPY,1,0,true
          daily_totals,true,p,2025-04-19,USD,1,0,false
      - input: ref('admob__app_report')
        format: csv
        rows: |
          publisher_id,app_id,date_day,estimated_earnings_micros
          p,a,2025-03-01,10
          p,a,2025-03-08,20
          p,a,2025-03-15,900
          p,a,2025-03-29,50
          p,a,2025-04-05,60
          p,a,2025-04-12,7000
          p,a,2025-04-19,80
      - {input: ref('int_admob__app_days'), rows: []}
      - {input: ref('admob__ad_source_report'), rows: []}
    expect:
      format: csv
      rows: |
        level,date_day,weeks,estimated_earnings_micros,usual_earnings_micros
        account,2025-03-01,0,10,
        account,2025-03-08,1,20,10
        account,2025-03-15,2,900,15
        account,2025-03-22,3,0,20
        account,2025-03-29,4,50,15
        account,2025-04-12,0,7000,
        app,2025-03-01,0,10,
        app,2025-03-08,1,20,10
        app,2025-03-15,2,900,15
        app,2025-03-22,3,0,20
        app,2025-03-29,4,50,15
        app,2025-04-12,0,7000,

  - name: an_anomaly_is_far_from_the_norm_whatever_is_unattributed
    model: admob__anomalies
    given:
      - input: ref('admob__norms')
        format: csv
        rows: |
          level,app_id,weeks,usual_impressions,estimated_earnings_micros,usual_earnings_micros,lowest_earnings_micros,highest_earnings_micros,unattributed_micros,usual_unattributed_micros
          app,spiked,4,900,9000000,3000000,1000000,5000000,0,0
          app,vanished,3,900,0,3000000,1000000,5000000,0,0
          app,swings by habit,4,900,1000000,3000000,1000000,5000000,0,0
          app,tiny,4,9,0,3000000,1000000,5000000,0,0
          app,new,2,900,0,3000000,1000000,5000000,0,0
          app,unattributed now,4,900,0,3000000,1000000,5000000,3000000,0
          app,unattributed before,4,900,9000000,3000000,1000000,5000000,0,6000000
      - {input: ref('admob__days'), rows: []}
      - {input: ref('int_admob__names'), rows: []}
    expect:
      rows:
        - {app_id: spiked, observed: "9.000000", expected: "3.000000", relative_change: 2}
        - {app_id: vanished, observed: "0.000000", expected: "3.000000", relative_change: -1}
