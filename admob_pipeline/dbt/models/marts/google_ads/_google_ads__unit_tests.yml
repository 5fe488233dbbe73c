unit_tests:
  - name: an_ad_s_ratios_come_from_its_sums_over_networks
    model: google_ads__ad_view
    given:
      - input: ref('stg_google_ads__ad_group_ad_legacy')
        format: csv
        rows: |
          ad_group_id,ad_id,ad_network_type,impressions,clicks,interactions,conversions,cost_micros
          1,5,SEARCH,10,3,3,1.5,1000000
          1,5,YOUTUBE,54,1,13,0.5,2000000
          2,5,SEARCH,0,0,0,0,0
          2,6,SEARCH,4,,,,0
      - input: ref('stg_google_ads__ad_group_ad')
        format: csv
        rows: |
          ad_group_id,ad_id,ad_name,headlines,status
          1,5,Named,One | Two,ENABLED
          2,5,,One | Two,PAUSED
      - {input: ref('int_google_ads__names'), rows: []}
    expect:
      format: csv
      rows: |
        ad_group_id,ad_id,ad_name,status,cost,ctr,average_cpc,conversion_rate,cost_per_conversion
        1,5,Named,ENABLED,3.000000,0.0625,0.75,0.125,1.5
        2,5,One | Two,PAUSED,0.000000,,,,
        2,6,Ad 6,,0.000000,,,,

  - name: a_keyword_takes_its_status_from_its_own_ad_group
    model: google_ads__keyword_view
    given:
      - input: ref('stg_google_ads__keyword_view')
        format: csv
        rows: |
          ad_group_id,keyword_id,impressions,clicks,cost_micros
          1,9,8,2,5
          2,9,4,2,6
          3,9,0,0,7
      - input: ref('stg_google_ads__ad_group_criterion')
        format: csv
        rows: |
          ad_group_id,criterion_id,status
          1,9,ENABLED
          2,9,PAUSED
      - input: ref('int_google_ads__names')
        format: csv
        rows: |
          kind,id,display_name
          ad_group,1,First
          campaign,1,Not an ad group
    expect:
      format: csv
      rows: |
        ad_group_id,ad_group_name,status,ctr,cost_micros
        1,First,ENABLED,0.25,5
        2,,PAUSED,0.5,6
        3,,,,7

  - name: profit_is_given_only_where_both_sides_are_known_in_one_currency
    model: app_profit_report
    given:
      - input: ref('admob__app_report')
        format: csv
        rows: |
          date_day,publisher_id,app_id,is_remainder,currency_code,estimated_earnings_micros
          2026-03-02,p,a,false,USD,30
          2026-03-03,p,a,false,USD,31
          2026-03-05,p,a,false,USD,32
          2026-03-02,p,unlinked,false,USD,4
          2026-03-02,p,,true,USD,5
          2026-03-02,q,b,false,EUR,50
      - input: ref('int_google_ads__app_costs')
        format: csv
        rows: |
          date_day,publisher_id,app_id,platform,app_store_id,currency_code,cost_micros
          2026-03-01,p,a,Android,com.a,USD,19
          2026-03-02,p,a,Android,com.a,USD,20
          2026-03-04,p,a,Android,com.a,USD,21
          2026-03-02,q,b,iOS,123,USD,40
          2026-03-03,q,b,iOS,123,USD,41
          2026-03-01,,,Android,com.other,USD,6
          2026-03-02,,,Android,com.other,USD,7
      - input: ref('admob__days')
        format: csv
        rows: |
          date_day,publisher_id,is_revenue_source,is_complete,row_count
          2026-03-02,p,true,true,2
          2026-03-03,p,true,false,1
          2026-03-04,p,true,true,0
          2026-03-05,p,true,true,1
          2026-03-02,q,true,true,1
          2026-03-03,q,true,false,0
      - input: ref('stg_google_ads__campaign')
        rows: [{date_day: 2026-03-01}, {date_day: 2026-03-04}]
      - input: ref('stg_admob__apps')
        format: csv
        rows: |
          publisher_id,app_id,app_store_id
          p,a,com.a
          q,b,123
          p,unlinked,
      - input: ref('int_admob__names')
        format: csv
        rows: |
          kind,publisher_id,id,display_name,platform
          app,p,a,A,Android
          app,q,b,B,iOS
    expect:
      format: csv
      rows: |
        date_day,app_name,currency_code,estimated_earnings_micros,cost_micros,profit_micros,return_on_ad_spend,match_status
        2026-03-01,A,USD,0,19,,,outside_loaded_days
        2026-03-02,A,USD,30,20,10,1.5,matched
        2026-03-03,A,USD,31,0,31,,no_spend
        2026-03-04,A,USD,0,21,-21,0.0,matched
        2026-03-05,A,USD,32,0,,,outside_loaded_days
        2026-03-02,unlinked,USD,4,0,4,,no_store_id
        2026-03-02,Unattributed,USD,5,0,5,,unattributed
        2026-03-02,B,EUR,50,0,,,different_currencies
        2026-03-02,B,USD,0,40,,,different_currencies
        2026-03-03,B,USD,0,41,,,outside_loaded_days
        2026-03-01,com.other,USD,0,6,,,outside_loaded_days
        2026-03-02,com.other,USD,0,7,-7,0.0,no_admob_app
