unit_tests:
  - name: the_name_that_was_read_last_wins_even_on_an_earlier_day
    model: int_google_ads__names
    given:
      - input: ref('stg_google_ads__campaign')
        format: csv
        rows: |
          campaign_id,campaign_name,date_day,extracted_at
          1,Old,2026-03-09,2026-03-10 00:00:00+00
          1,New,2026-03-01,2026-03-11 00:00:00+00
      - input: ref('stg_google_ads__ad_group_ad_legacy')
        format: csv
        rows: |
          customer_id,customer_name,currency_code,campaign_id,campaign_name,ad_group_id,ad_group_name,extracted_at
          7,Studio,EUR,1,Old,2,Only in the ad report,2026-03-10 00:00:00+00
      - {input: ref('stg_google_ads__customer'), rows: []}
      - {input: ref('stg_google_ads__ad_group'), rows: []}
    expect:
      format: csv
      rows: |
        kind,id,display_name,currency_code
        customer,7,Studio,EUR
        campaign,1,New,
        ad_group,2,Only in the ad report,

  - name: cost_goes_once_to_the_apps_with_its_store_id
    model: int_google_ads__app_costs
    given:
      - input: ref('stg_google_ads__campaign')
        format: csv
        rows: |
          date_day,customer_id,platform,app_store_id,cost_micros
          2026-03-01,7,Android,com.twice,60
          2026-03-01,8,Android,com.twice,40
          2026-03-01,9,Android,com.twice,11
          2026-03-02,7,Android,com.twice,9007199254740993
          2026-03-01,7,Android,com.not.in.admob,5
          2026-03-01,7,iOS,123,6
          2026-03-01,404,iOS,456,7
          2026-03-01,7,iOS,789,8
          2026-03-01,7,,,1000
      - input: ref('int_google_ads__names')
        format: csv
        rows: |
          kind,id,currency_code
          customer,7,USD
          customer,8,USD
          customer,9,EUR
          campaign,7,
      - input: ref('stg_admob__apps')
        format: csv
        rows: |
          publisher_id,app_id,platform,app_store_id
          p,a,Android,com.twice
          q,b,Android,com.twice
          p,d,Android,123
          p,e,iOS,456
          p,platform unticked,,789
      - input: ref('admob__app_report')
        format: csv
        rows: |
          date_day,publisher_id,app_id,currency_code,estimated_earnings_micros
          2026-03-01,p,a,USD,1
          2026-03-01,q,b,USD,2
          2026-03-02,q,b,USD,5
    expect:
      format: csv
      rows: |
        date_day,app_id,app_store_id,currency_code,cost_micros
        2026-03-01,a,com.twice,USD,33
        2026-03-01,b,com.twice,USD,67
        2026-03-01,a,com.twice,EUR,11
        2026-03-02,b,com.twice,USD,9007199254740993
        2026-03-01,,com.not.in.admob,USD,5
        2026-03-01,,123,USD,6
        2026-03-01,e,456,,7
        2026-03-01,platform unticked,789,USD,8
