anchors:
  - &publisher_id {name: publisher_id, description: The AdMob account.}
  - &app_id {name: app_id, description: The app.}
  - &app_name {name: app_name, description: The app's latest name.}
  - &platform {name: platform, description: Android or iOS.}
  - &format {name: format, description: "The ad format, such as banner or rewarded."}
  - &group_id {name: mediation_group_id, description: "The mediation group, as reports spell its id."}
  - &group_name {name: mediation_group_name, description: The mediation group's name.}
  - &source_id {name: ad_source_id, description: "The ad source, such as the AdMob Network or Unity Ads."}
  - &source_name {name: ad_source_name, description: The ad source's name in reports.}
  - &line_id {name: ad_source_instance_id, description: "The line, as reports spell its id."}
  - &line_name {name: ad_source_instance_name, description: The line's name.}
  - &floor {name: floor_usd_micros, description: "The eCPM that places a waterfall line, in millionths of a US dollar."}
  - &variant {name: experiment_variant, description: A or B for a line in an A/B test. Otherwise null.}
  - &last_request {name: last_request_day, description: Its last day with requests in the period. Null if it had none.}

models:
  - name: admob__mediation_lines
    description: >
      One row for each line of a mediation group, as it is set up now. Empty unless mediation_groups is synced, which
      needs access from Google.
    data_tests:
      - unique_grain: {arguments: {columns: [mediation_group_id, ad_source_instance_id]}}
    columns:
      - *publisher_id
      - *group_id
      - *group_name
      - {name: mediation_group_state, description: ENABLED or DISABLED.}
      - *platform
      - *format
      - *source_id
      - *source_name
      - *line_id
      - *line_name
      - {name: line_type, description: bidding or waterfall.}
      - {name: cpm_mode, description: "LIVE if it bids, MANUAL if you set its eCPM, ANO if AdMob optimizes that."}
      - {name: floor_usd, description: "The eCPM that places a waterfall line, in US dollars. Null if it bids."}
      - *floor
      - {name: state, description: ENABLED or DISABLED.}
      - *variant
      - {name: synced_at, description: When the sync that listed it began.}

  - name: admob__waterfall_lines
    description: >
      One row for each mediation group, line and currency, summed over its account's last 28 settled days
      (admob_waterfall_days), and judged against the rest of its group.
    data_tests:
      - unique_grain:
          arguments: {columns: [publisher_id, mediation_group_id, ad_source_id, ad_source_instance_id, currency_code]}
    columns:
      - *publisher_id
      - {name: first_day, description: The first day of the account's period.}
      - {name: last_day, description: The last day of the account's period.}
      - *group_id
      - *group_name
      - *source_id
      - *source_name
      - *line_id
      - *line_name
      - name: line_type
        description: >
          bidding or waterfall, from admob__mediation_lines or else from the ad source's name. The remainder is
          unattributed.
      - *floor
      - *variant
      - {name: currency_code, description: The currency of the row's earnings. Never add across it.}
      - {name: estimated_earnings, description: Revenue as an exact decimal.}
      - {name: estimated_earnings_micros, description: Revenue in millionths.}
      - {name: impressions, description: Ads shown.}
      - {name: clicks, description: Ads clicked.}
      - {name: ecpm, description: Earnings for each thousand impressions.}
      - {name: ctr, description: Clicks over impressions as a fraction.}
      - {name: ad_requests, description: Requests offered to this line. Others were offered them too.}
      - {name: matched_requests, description: Requests that were answered with an ad.}
      - {name: match_rate, description: Matched requests over requests as a fraction.}
      - {name: show_rate, description: Impressions over matched requests as a fraction. It can pass 1.}
      - {name: request_rpm, description: Earnings for each thousand requests offered to the line.}
      - {name: group_request_rpm, description: The same for all the lines of its group together.}
      - {name: group_earnings_share, description: Its part of the group's earnings as a fraction.}
      - *last_request
      - name: is_weak
        description: >
          It is still in use, had 1,000 requests or more (admob_waterfall_min_requests), and earned nothing, or both
          under 1% of its group's earnings and under a tenth of its group's request_rpm.

  - name: admob__line_types
    description: >
      One row for each mediation group, format, type of line and currency, over the period of admob__waterfall_lines.
      Compare the eCPM of bidding and waterfall within one format, since a rewarded ad earns many times a banner's.
    data_tests:
      - unique_grain: {arguments: {columns: [publisher_id, mediation_group_id, format, line_type, currency_code]}}
    columns:
      - *publisher_id
      - {name: currency_code, description: The currency of the earnings.}
      - *group_id
      - *format
      - {name: line_type, description: "bidding, waterfall or unattributed."}
      - {name: estimated_earnings_micros, description: "Earnings, in millionths of the currency."}
      - {name: impressions, description: The ads that were shown.}

  - name: admob__ad_unit_activity
    description: >
      One row for each ad unit in the ad_units stream. Its period begins with that of admob__waterfall_lines, and runs
      up to today.
    data_tests:
      - unique_grain: {arguments: {columns: [publisher_id, ad_unit_id]}}
    columns:
      - *publisher_id
      - *app_id
      - *app_name
      - {name: ad_unit_id, description: The ad unit.}
      - {name: ad_unit_name, description: The ad unit's name.}
      - *format
      - *last_request
      - {name: is_idle, description: "It had no request in the period, while other ad units of its account had."}

  - name: admob__app_approvals
    description: One row for each app in the apps stream.
    data_tests:
      - unique_grain: {arguments: {columns: [publisher_id, app_id]}}
    columns:
      - *publisher_id
      - *app_id
      - *app_name
      - *platform
      - {name: approval_state, description: "APPROVED, IN_REVIEW or ACTION_REQUIRED."}
