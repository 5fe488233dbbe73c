# A column means the same in every model that has it.
anchors:
  - &date_day {name: date_day, description: The day in the Google Ads account's time zone.}
  - &customer_id {name: customer_id, description: The Google Ads account.}
  - &customer_name {name: customer_name, description: The account's name.}
  - &campaign_id {name: campaign_id, description: The campaign.}
  - &campaign_name {name: campaign_name, description: The campaign's name.}
  - &channel_type {name: channel_type, description: "The kind of campaign, such as SEARCH or PERFORMANCE_MAX."}
  - &ad_group_id {name: ad_group_id, description: The ad group.}
  - &ad_group_name {name: ad_group_name, description: The ad group's name.}
  - &ad_id {name: ad_id, description: The ad. One ad can be in several ad groups.}
  - &headlines {name: headlines, description: The ad's headlines with ` | ` between them.}
  - &ad_type {name: ad_type, description: "Such as APP_AD or RESPONSIVE_SEARCH_AD."}
  - &keyword_id {name: keyword_id, description: The criterion id. It is unique only within its ad group.}
  - &keyword {name: keyword, description: The keyword's text.}
  - &match_type {name: match_type, description: "EXACT, PHRASE or BROAD."}
  - &network {name: ad_network_type, description: "Where the ads were shown, such as SEARCH or YOUTUBE."}
  - &status {name: status, description: "ENABLED, PAUSED or REMOVED: its own, not its parent's. Null if not read."}
  - &currency {name: currency_code, description: The currency of the row's money. Never add across it.}
  - &impressions {name: impressions, description: Times shown.}
  - &clicks {name: clicks, description: Times clicked.}
  - &interactions {name: interactions, description: "Each format's main action, such as a click or a video view."}
  - &ctr {name: ctr, description: Clicks over impressions as a fraction.}
  - &cost {name: cost, description: Spend as an exact decimal.}
  - &micros {name: cost_micros, description: Spend in millionths.}
  - &cpc {name: average_cpc, description: Cost over clicks.}
  - &conversions {name: conversions, description: Conversions as a decimal. Attribution can split one between ads.}
  - &conversion_rate {name: conversion_rate, description: Conversions over interactions as a fraction.}
  - &conversion_cost {name: cost_per_conversion, description: Cost over conversions.}
  - &publisher_id {name: publisher_id, description: The AdMob account. Null where no AdMob app has the store id.}
  - &app_id {name: app_id, description: The AdMob app. Null where none has the store id.}
  - &platform {name: platform, description: Android or iOS. Null where there is no app.}
  - &store_id {name: app_store_id, description: The package name or App Store number. Null where there is none.}
  - &extracted_at {name: extracted_at, description: When the source read the row.}

models:
  - name: google_ads__campaign_report
    description: >
      One row for each day, customer and campaign, with all cost, Performance Max included. Names and status are the
      current ones on every day.
    config: &tagged {tags: [google_ads]}
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, customer_id, campaign_id]}}
      - sums_match:
          name: campaign_report_sums_match_its_source
          arguments:
            to: ref('admob', 'stg_google_ads__campaign')
            columns: [cost_micros, impressions, clicks, interactions, conversions]
            by: [customer_id, date_day]
    columns: [*date_day, *customer_id, *customer_name, *campaign_id, *campaign_name, *currency, *channel_type, *status,
      *store_id, *platform, *impressions, *clicks, *interactions, *ctr, *cost, *micros, *cpc, *conversions,
      *conversion_rate, *conversion_cost,
      {name: cost_without_ads, description: "The part of the cost that belongs to no ad, and that the ad view lacks."},
      {name: cost_without_ads_micros, description: The same in millionths.}]

  - name: google_ads__ad_view
    description: >
      One row for each day, customer, ad group and ad, over all networks: the Ads screen of Google Ads. It can't show
      cost that belongs to no ad, such as that of Performance Max: see google_ads__campaign_report. Names and status
      are the current ones on every day.
    config: *tagged
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, customer_id, ad_group_id, ad_id]}}
      - sums_match:
          name: ad_view_sums_match_its_source
          arguments:
            to: ref('admob', 'stg_google_ads__ad_group_ad_legacy')
            columns: [cost_micros, impressions, clicks, interactions, conversions]
            by: [customer_id, date_day]
    columns: [*date_day, *customer_id, *customer_name, *campaign_id, *campaign_name, *ad_group_id, *ad_group_name,
      *currency, *ad_id, *headlines, *ad_type, *status, *impressions, *clicks, *interactions, *ctr, *cost, *micros,
      *cpc, *conversions, *conversion_rate, *conversion_cost,
      {name: ad_name, description: "The ad's name, else its headlines, else `Ad` and its id."}]

  - name: google_ads__keyword_view
    description: >
      One row for each day, customer, ad group and keyword: the Keywords screen of Google Ads. Names and status are the
      current ones on every day.
    config: *tagged
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, customer_id, ad_group_id, keyword_id]}}
      - sums_match:
          name: keyword_view_sums_match_its_source
          arguments:
            to: ref('admob', 'stg_google_ads__keyword_view')
            columns: [cost_micros, impressions, clicks, interactions]
            by: [customer_id, date_day]
    columns: [*date_day, *customer_id, *customer_name, *campaign_id, *campaign_name, *ad_group_id, *ad_group_name,
      *currency, *keyword_id, *keyword, *match_type, *status, *impressions, *clicks, *interactions, *ctr, *cost,
      *micros]

  - name: app_profit_report
    description: >
      One row for each day, app and currency: AdMob's earnings beside the cost of the app campaigns with its store id.
      Spend on an app that AdMob lacks has a row for its store id. Empty until Google Ads campaigns are loaded.
    config: *tagged
    data_tests:
      - unique_grain:
          arguments: {columns: [date_day, publisher_id, app_id, is_remainder, platform, app_store_id, currency_code]}
      - sums_match:
          name: profit_report_has_all_app_campaign_cost
          arguments:
            to: ref('admob', 'stg_google_ads__campaign')
            to_where: app_store_id is not null
            columns: [cost_micros]
            by: [date_day, app_store_id]
      - sums_match:
          name: profit_report_has_all_earnings
          arguments:
            to: ref('admob__app_report')
            to_where: exists (select 1 from {{ ref('admob', 'stg_google_ads__campaign') }})
            columns: [estimated_earnings_micros]
            by: [date_day, publisher_id, app_id, currency_code]
    columns: [*publisher_id, *app_id, *platform, *store_id, *currency, *micros,
      {name: date_day, description: "The calendar day: AdMob's in its account's zone, Google Ads' in its own."},
      {name: app_name, description: "The app's latest name, or the store id where there is no app."},
      {name: app_label, description: "The name, with what tells it from another app of that name."},
      {name: is_remainder, description: The row is revenue that AdMob assigns to no app. Its name is Unattributed.},
      {name: estimated_earnings, description: AdMob's revenue as an exact decimal. Zero if there is none.},
      {name: estimated_earnings_micros, description: The same in millionths.},
      {name: cost, description: App campaigns' spend. Apps with one store id share it by the day's earnings.},
      {name: profit, description: Earnings less cost. Null where match_status says that they can't be compared.},
      {name: profit_micros, description: The same in millionths.},
      {name: return_on_ad_spend, description: Earnings over cost as a fraction. Null without cost or profit.},
      {name: match_status, description: "matched, no_spend, no_store_id, no_admob_app or unattributed; or, with a null
        profit, different_currencies or outside_loaded_days."}]

  - name: int_google_ads__names
    description: One row for each customer, campaign and ad group, with its current name.
    config: *tagged
    data_tests:
      - unique_grain: {arguments: {columns: [kind, id]}}
    columns:
      - {name: kind, description: "customer, campaign or ad_group."}
      - {name: id, description: Its id.}
      - {name: display_name, description: Its current name.}
      - {name: currency_code, description: A customer's currency.}

  - name: int_google_ads__app_costs
    description: One row for each day, platform, store id, AdMob app and currency with app campaign cost.
    config: *tagged
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, platform, app_store_id, publisher_id, app_id, currency_code]}}
    columns: [*date_day, *publisher_id, *app_id, *platform, *store_id, *currency, *micros]

  # dbt would run a staging model's test on a host project's model of the same name, so the marts' tests cover these.
  - name: stg_google_ads__customer
    description: One row for each customer, as last read.
    config: *tagged
    columns: [*customer_id, *customer_name, *currency, *date_day, *extracted_at,
      {name: time_zone, description: The account's time zone.}]

  - name: stg_google_ads__campaign
    description: One row for each campaign, day, hour and network, from the last read of the customer's day.
    config: *tagged
    columns: [*date_day, *network, *customer_id, *campaign_id, *campaign_name, *channel_type, *status, *store_id,
      *platform, *impressions, *clicks, *interactions, *conversions, *micros, *extracted_at,
      {name: hour_of_day, description: From 0 to 23.}]

  - name: stg_google_ads__ad_group
    description: One row for each ad group, as last read.
    config: *tagged
    columns: [*ad_group_id, *campaign_id, *ad_group_name, *date_day, *extracted_at]

  - name: stg_google_ads__ad_group_ad
    description: One row for each ad in an ad group, as last read.
    config: *tagged
    columns: [*ad_group_id, *ad_id, *headlines, *ad_type, *status, *extracted_at,
      {name: ad_name, description: "The ad's name, if it has one."}]

  - name: stg_google_ads__ad_group_ad_legacy
    description: One row for each ad in an ad group, day and network, from the last read of the customer's day.
    config: *tagged
    columns: [*date_day, *network, *customer_id, *customer_name, *currency, *campaign_id, *campaign_name, *ad_group_id,
      *ad_group_name, *ad_id, *impressions, *clicks, *interactions, *conversions, *micros, *extracted_at]

  - name: stg_google_ads__keyword_view
    description: One row for each keyword in an ad group and day, from the last read of the customer's day.
    config: *tagged
    columns: [*date_day, *customer_id, *campaign_id, *ad_group_id, *keyword_id, *keyword, *match_type, *impressions,
      *clicks, *interactions, *micros, *extracted_at]

  - name: stg_google_ads__ad_group_criterion
    description: One row for each criterion in an ad group, as last read. A deleted one has the status REMOVED.
    config: *tagged
    columns: [*ad_group_id, *status, *extracted_at, {name: criterion_id, description: The keyword_id of a keyword.}]
