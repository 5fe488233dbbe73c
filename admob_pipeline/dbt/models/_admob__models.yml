# A column means the same in every model that has it.
anchors:
  - &date_day {name: date_day, description: The day in the account's time zone.}
  - &date_month {name: date_month, description: The month's first day.}
  - &publisher_id {name: publisher_id, description: The AdMob account.}
  - &stream {name: stream_name, description: The report stream that the row comes from.}
  - &id {name: id, description: The row's id in its stream.}
  - &app_id {name: app_id, description: "The app. Null on a remainder, and on a rejected row that named none."}
  - &app_name {name: app_name, description: "The app's name. In a mart, the latest one, on all its days."}
  - &app_label
    name: app_label
    description: >
      The app's name, made unique. Apps that share one get their platform, as in "Game (iOS)", and then their account.
  - &remainder
    name: is_remainder
    description: >
      The row is a remainder: AdMob's total for the day less its rows. Its earnings, impressions and clicks can each
      be negative. Its ids, country and format are null, and in a mart its names are "Unattributed".
  - &unattributed {name: unattributed_micros, description: The revenue that is a remainder. It can be negative.}
  - &platform {name: platform, description: Android or iOS.}
  - &unit_id {name: ad_unit_id, description: The ad unit.}
  - &unit_name {name: ad_unit_name, description: The ad unit's name.}
  - &format {name: format, description: "The ad format, such as banner or rewarded."}
  - &group_id {name: mediation_group_id, description: The mediation group.}
  - &group_name {name: mediation_group_name, description: The mediation group's name.}
  - &source_id {name: ad_source_id, description: "The ad source, such as the AdMob Network or Unity Ads."}
  - &source_name {name: ad_source_name, description: The ad source's name.}
  - &line_id {name: ad_source_instance_id, description: "The ad source instance: a line of the waterfall."}
  - &line_name {name: ad_source_instance_name, description: The line's name.}
  - &country {name: country, description: A two-letter code. Null on a remainder and where AdMob doesn't know it.}
  - &currency {name: currency_code, description: The currency of the row's money. Never add across it.}
  - &earnings {name: estimated_earnings, description: Revenue as an exact decimal.}
  - &micros {name: estimated_earnings_micros, description: Revenue in millionths.}
  - &impressions {name: impressions, description: Ads shown. Null if the column isn't synced.}
  - &clicks {name: clicks, description: Ads clicked. Null if the column isn't synced.}
  - &ecpm {name: ecpm, description: Earnings for each thousand impressions.}
  - &ctr {name: ctr, description: Clicks over impressions as a fraction.}
  - &requests {name: ad_requests, description: Requests that the app made. Only daily_totals can give them.}
  - &offers {name: ad_requests, description: "Requests offered to this source or line. Others were offered them too."}
  - &matched {name: matched_requests, description: Requests that were answered with an ad.}
  - &match_rate {name: match_rate, description: Matched requests over requests as a fraction.}
  - &show_rate {name: show_rate, description: Impressions over matched requests as a fraction. It can pass 1.}
  - &rows {name: row_count, description: How many of the stream's rows this stands for.}
  - &zone {name: reporting_time_zone, description: "The account's time zone, as AdMob spells it."}
  - &synced_at {name: synced_at, description: When the latest sync that sent these rows began.}
  - &checked_at {name: checked_at, description: When they were last compared with AdMob. Null without a receipt.}
  - &partial {name: is_partial_day, description: The day had not ended in the account's zone when it was last read.}
  - &complete {name: is_complete, description: All of the day's rows are there.}
  - &version {name: day_version, description: A hash that changes with the day's rows. Incremental runs go by it.}
  - &total {name: total_earnings_micros, description: AdMob's own total for the day.}
  - &paid_in {name: account_currency_code, description: The currency that AdMob pays in. From daily_totals' receipts.}
  - &paid {name: account_earnings_micros, description: "AdMob's total in that currency, in millionths."}
  - &old {name: old_earnings_micros, description: "Revenue before the change, in millionths. Zero if it had none."}
  - &new {name: new_earnings_micros, description: "Revenue after the change, in millionths. Zero if it went."}
  - &seen_at {name: seen_at, description: When the sync that brought the change began.}
  - &edition {name: edition, description: "Rises with each change to the account's day, whatever the clock says."}
  - &was_final {name: was_final, description: The month was already final before this change.}
  - &store_id {name: app_store_id, description: The package name or App Store number.}
  - &month_final
    name: is_final
    description: Every day of the month is settled and has a receipt from after AdMob froze it.
  - &not_final_reason
    name: not_final_reason
    description: no_receipts, month_open, days_missing, read_before_freeze or days_young. Null if the month is final.
  - &can_be_final_at
    name: can_be_final_at
    description: "From when a sync can make the month final: the start of the 3rd of the next, in the account's zone."
  - &frozen_at {name: frozen_at, description: "When AdMob freezes the month: 03:00 Pacific on the 1st of the next."}
  - &days_in_month {name: days_in_month, description: The length of the month.}
  - &days_read {name: days_read, description: "The account's days that are complete or expired, empty ones too."}
  - &days_final {name: days_final, description: Those of them that are settled and were checked after the freeze.}
  - &days_differing {name: days_differing, description: "Days with a `differs` receipt, as for a remainder."}
  - &days_expired {name: days_expired, description: Old days for which AdMob gives no rows. Stored rows still count.}
  - &all_detail
    sums_match: {arguments: {to: ref('admob__days'), to_where: "stream_name = 'mediation_reports'"}}

models:
  - name: admob__app_report
    description: >
      One row for each day, account, app and currency. From daily_totals; a day that it lacks comes from
      mediation_reports, without requests.
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, publisher_id, app_id, is_remainder, currency_code]}}
      - sums_match: {arguments: {to: ref('admob__days'), to_where: is_revenue_source}}
    columns: [*date_day, *publisher_id, *app_id, *app_name, *platform, *currency, *earnings, *micros, *impressions,
      *clicks, *ecpm, *ctr, *requests, *matched, *match_rate, *show_rate, *zone, *synced_at, *checked_at, *partial,
      *stream, *app_label, *remainder]

  - name: admob__ad_unit_report
    description: One row for each day, account, ad unit and currency.
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, publisher_id, app_id, ad_unit_id, is_remainder, currency_code]}}
      - *all_detail
    columns: [*date_day, *publisher_id, *app_id, *app_name, *unit_id, *unit_name, *format, *currency, *earnings,
      *micros, *impressions, *clicks, *ecpm, *ctr, *matched, *show_rate, *version, *app_label, *remainder,
      {name: ad_requests, description: "Null if one of the unit's mediation groups had several lines that day, since a
        request then counts once for each line."},
      {name: match_rate, description: Matched requests over requests as a fraction. Null where requests are.}]

  - name: admob__ad_source_report
    description: One row for each day, account, app, mediation group, ad source and currency.
    data_tests:
      - unique_grain:
          arguments:
            columns: [date_day, publisher_id, app_id, mediation_group_id, ad_source_id, is_remainder, currency_code]
      - *all_detail
      - sums_match:
          arguments:
            to: ref('admob__ad_source_instance_report')
            columns: [estimated_earnings_micros, ad_requests, matched_requests]
            by: [publisher_id, date_day, currency_code, ad_source_id]
    columns: [*date_day, *publisher_id, *app_id, *app_name, *group_id, *group_name, *source_id, *source_name, *currency,
      *earnings, *micros, *impressions, *clicks, *ecpm, *ctr, *offers, *matched, *match_rate, *show_rate, *version,
      *app_label, *remainder]

  - name: admob__ad_source_instance_report
    description: One row for each day, account, app, mediation group, line of the waterfall and currency.
    data_tests:
      - unique_grain:
          arguments:
            columns: [date_day, publisher_id, app_id, mediation_group_id, ad_source_id, ad_source_instance_id,
              is_remainder, currency_code]
    columns: [*date_day, *publisher_id, *app_id, *app_name, *group_id, *group_name, *source_id, *source_name, *line_id,
      *line_name, *currency, *earnings, *micros, *impressions, *clicks, *ecpm, *ctr, *offers, *matched, *match_rate,
      *show_rate, *version, *app_label, *remainder,
      {name: request_rpm, description: Earnings for each thousand requests.},
      {name: group_earnings_share, description: The line's fraction of what its group earned in the app that day.}]

  - name: admob__country_report
    description: One row for each day, account, app, country and currency.
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, publisher_id, app_id, country, is_remainder, currency_code]}}
      - *all_detail
    columns: [*date_day, *publisher_id, *app_id, *app_name, *country, *currency, *earnings, *micros, *impressions,
      *clicks, *ecpm, *ctr, *version, *app_label, *remainder]

  - name: admob__detail
    description: One row for each current row of mediation_reports, without names. Group by the columns that you need.
    columns: [*date_day, *publisher_id, *currency, *app_id, *unit_id, *source_id, *country, *format, *micros,
      *impressions, *clicks, *version, *remainder]

  - name: admob__days
    description: One row for each report stream, account and day that has rows or a receipt, with its standing.
    data_tests:
      - unique_grain: {arguments: {columns: [stream_name, publisher_id, date_day]}}
    columns: [*stream, *publisher_id, *date_day, *complete, *partial, *rows, *micros, *impressions, *clicks, *currency,
      *total, *paid_in, *paid, *zone, *synced_at, *checked_at, *version, *unattributed,
      {name: standing, description: "loaded (the rows equal the receipt), expired, unconfirmed, deleted or mismatch."},
      {name: is_arriving, description: "It was last read less than four hours after it ended, so data may follow."},
      {name: is_finished, description: It is complete and no longer arriving.},
      {name: is_settled, description: It was last read on or after its date plus three days. Until then it is young.},
      {name: is_final, description: "It is loaded or expired, settled, and was checked after its month froze."},
      {name: is_revenue_source, description: The app report and the close take the day from this stream.},
      {name: receipt_status, description: "whole, differs or expired. Null without a receipt."},
      {name: receipt_row_count, description: The rows that the receipt counts.},
      {name: receipt_earnings_micros, description: The revenue that the receipt gives them.},
      {name: account_earnings, description: "AdMob's total in the currency that it pays in, as an exact decimal."},
      {name: read_at, description: "checked_at, or synced_at for a day that is unconfirmed."}]

  - name: admob__apps
    description: One row for each account and app that is listed or has a row in a report.
    data_tests:
      - unique_grain: {arguments: {columns: [publisher_id, app_id]}}
    columns: [*publisher_id, *app_name, *app_label, *platform, *store_id,
      {name: app_id, description: The app.},
      {name: has_rows, description: "daily_totals or mediation_reports has a row for it, on any day."}]

  - name: admob__months
    description: One row for each account and each month in which any account has a day, with whether it is final.
    data_tests:
      - unique_grain: {arguments: {columns: [date_month, publisher_id]}}
    columns: [*date_month, *publisher_id, *month_final, *not_final_reason, *can_be_final_at, *frozen_at, *days_in_month,
      *days_read, *days_final, *days_differing, *days_expired, *zone, *synced_at, *checked_at,
      {name: days_missing, description: "The days that aren't read. Until the month is read after its freeze, only those
        before its last stored day count."}]

  - name: admob__monthly_close
    description: One row for each month, account, app and currency.
    data_tests:
      - unique_grain: {arguments: {columns: [date_month, publisher_id, app_id, is_remainder, currency_code]}}
      - sums_match: {arguments: {to: ref('admob__app_report'), by: [publisher_id, app_id, is_remainder, currency_code]}}
    columns: [*date_month, *publisher_id, *app_id, *app_name, *platform, *currency, *earnings, *micros, *impressions,
      *clicks, *ecpm, *ctr, *synced_at, *checked_at, *app_label, *remainder,
      *month_final, *not_final_reason, *can_be_final_at, *frozen_at, *days_in_month, *days_read, *days_final,
      *days_differing, *days_expired,
      {name: month_unattributed_micros, description: "The remainders in the account's month and currency, in millionths:
        on each day, that of the stream that is further from zero. The same on each app's row, so don't sum it."}]

  - name: admob__restatements
    description: >
      One row for each change to a day's revenue for an app and ad source, between two runs of dbt. The ad source is
      null where only daily_totals has the day.
    data_tests:
      - unique_grain: {arguments: {columns: [restatement_id]}}
    columns: [*date_day, *date_month, *publisher_id, *app_id, *app_name, *source_id, *source_name, *currency, *old,
      *new, *seen_at, *edition, *was_final, *app_label, *remainder,
      {name: restatement_id, description: A key that stays the same from run to run.},
      {name: old_earnings, description: Revenue before the change as an exact decimal.},
      {name: new_earnings, description: Revenue after it.},
      {name: change, description: New less old.},
      {name: change_micros, description: The same in millionths.}]

  - name: admob__reconciliation
    description: One row for each day, account and currency, with mediation_reports beside daily_totals.
    data_tests:
      - unique_grain: {arguments: {columns: [date_day, publisher_id, currency_code]}}
    columns: [*date_day, *publisher_id, *currency,
      {name: detail_earnings, description: The sum of mediation_reports. Null if it lacks the day.},
      {name: total_earnings, description: The sum of daily_totals. Null if it lacks the day.},
      {name: difference_micros, description: Detail less totals.},
      {name: tolerance_micros, description: "What rounding can explain: a micro for each row."},
      {name: unattributed_micros, description: "The detail's remainder, in millionths. It counts in detail_earnings."},
      {name: is_settled, description: The day is settled in both streams.},
      {name: is_comparable, description: "They must agree: it is settled, both sent all of it, and their receipts give
        the same total. Without receipts, both sent it in one sync."},
      {name: is_accepted, description: "Comparable and beyond the tolerance, but a `differs` receipt explains it."},
      {name: is_mismatch, description: "Comparable, beyond the tolerance and unexplained. This fails the run."},
      {name: detail_synced_at, description: When mediation_reports last read or checked the day.},
      {name: total_synced_at, description: When daily_totals last read or checked the day.}]

  - name: admob__rejected_rows
    description: One row for each stream and id that has a validation_error, until its day is read again without it.
    data_tests:
      - unique_grain: {arguments: {columns: [stream_name, id]}}
    columns: [*stream, *id, *publisher_id, *synced_at,
      {name: date_day, description: The row's date. A stray's is null or not to be trusted.},
      {name: validation_error, description: What was wrong.},
      {name: raw_row, description: The row as AdMob sent it.},
      {name: is_stray, description: "Its date was rejected, so it counts in no other mart."}]

  - name: int_admob__placement_days
    description: mediation_reports without countries, so that the marts that need none read few rows.
    data_tests:
      - unique_grain:
          arguments:
            columns: [date_day, publisher_id, currency_code, app_id, ad_unit_id, mediation_group_id, ad_source_id,
              ad_source_instance_id, is_remainder, synced_at]
      - sums_match:
          arguments:
            to: ref('stg_admob__mediation_reports')
            columns: [estimated_earnings_micros, impressions, clicks, ad_requests, matched_requests]
          config: {tags: [exhaustive]}
    columns: [*version, *date_day, *publisher_id, *currency, *synced_at, *app_id, *app_name, *unit_id, *unit_name,
      *group_id, *group_name, *source_id, *source_name, *line_id, *line_name, *platform, *format, *rows, *offers,
      *matched, *micros, *impressions, *clicks, *remainder]

  - name: int_admob__app_days
    description: One row for each stream, day, account, currency and app. The two streams hold the same revenue.
    data_tests:
      - unique_grain: {arguments: {columns: [stream_name, date_day, publisher_id, currency_code, app_id, is_remainder]}}
    columns: [*stream, *version, *publisher_id, *date_day, *currency, *app_id, *app_name, *platform, *synced_at, *rows,
      *requests, *matched, *micros, *impressions, *clicks, *remainder]

  - name: int_admob__names
    description: One row for each account and app, ad unit, mediation group, ad source or line, with its latest name.
    data_tests:
      - unique_grain: {arguments: {columns: [kind, publisher_id, id]}}
    columns: [*publisher_id, *platform,
      {name: kind, description: "app, ad_unit, mediation_group, ad_source or ad_source_instance."},
      {name: id, description: Its id.},
      {name: display_name, description: Its latest name.},
      {name: app_label, description: An app's name made unique. Null for other kinds.}]

  - name: int_admob__revenue_history
    description: >
      The memory behind admob__restatements, which only grows and which a full refresh leaves alone. Each edition of a
      stream's day has a heading, and a row for each app and ad source that differs from the edition before.
    data_tests:
      - unique_grain:
          arguments:
            columns: [stream_name, publisher_id, date_day, edition, is_heading, currency_code, app_id, ad_source_id]
    columns: [*stream, *publisher_id, *date_day, *currency, *app_id, *app_name, *source_id, *source_name, *old, *new,
      *edition, *version, *was_final, *seen_at,
      {name: is_heading, description: "The row stands for the edition itself, and has no money."},
      {name: is_restatement, description: The edition follows another in the same currency.},
      {name: is_month_final, description: "The month has been final, as of this edition."}]

  - name: stg_admob__apps
    description: One row for each account and app, as last listed.
    data_tests:
      - unique_grain: {arguments: {columns: [publisher_id, app_id]}}
    columns: [*publisher_id, *app_id, *app_name, *platform, *synced_at, *store_id]

  - name: stg_admob__receipts
    description: One row for each report stream, account and day, with its last receipt in report_days.
    data_tests:
      - unique_grain: {arguments: {columns: [stream_name, publisher_id, date_day]}}
    columns: [*stream, *publisher_id, *date_day, *rows, *micros, *currency, *total, *paid_in, *paid, *checked_at,
      {name: status, description: "whole, differs or expired."}]

  - name: stg_admob__reads
    description: One row for each report stream, account, day and sync that has records in the raw table.
    data_tests:
      - unique_grain: {arguments: {columns: [stream_name, publisher_id, date_day, synced_at]}}
    columns: [*stream, *publisher_id, *date_day, *synced_at, *currency, *zone, *rows, *micros, *impressions, *clicks,
      *offers, *matched, *version, *unattributed, *complete,
      {name: last_place, description: The highest day_row_number among its rows.},
      {name: last_tombstone, description: The highest day_row_number among its tombstones.},
      {name: is_current, description: Its rows count in the marts.},
      {name: has_repeated_ids, description: The day's current reads may hold an id more than once.}]

  - name: stg_admob__days
    description: One row for each report stream, account and day that has records, with the sums of its current rows.
    data_tests:
      - unique_grain: {arguments: {columns: [stream_name, publisher_id, date_day]}}
    columns: [*stream, *publisher_id, *date_day, *version, *zone, *currency, *synced_at, *complete, *rows, *micros,
      *impressions, *clicks, *unattributed,
      {name: last_record_at, description: "The latest sync that sent anything for the day, complete or not."},
      {name: has_stale_rows, description: "An older row lies past the day's last place, so a plain sum is too high."}]

  - name: stg_admob__daily_totals
    description: >
      The current rows of daily_totals, one for each id. Ephemeral, because on Postgres a view would keep Airbyte from
      replacing the raw table.
    data_tests:
      - unique_grain: {arguments: {columns: [publisher_id, date_day, id]}}
    columns: [*version, *date_day, *publisher_id, *synced_at, *id, *currency, *app_id, *app_name, *micros, *impressions,
      *clicks, *requests, *matched, *remainder]

  - name: stg_admob__mediation_reports
    description: The current rows of mediation_reports, one for each id. Ephemeral for the same reason.
    data_tests:
      - unique_grain: {arguments: {columns: [publisher_id, date_day, id]}}
    columns: [*version, *date_day, *publisher_id, *synced_at, *id, *currency, *app_id, *app_name, *unit_id, *unit_name,
      *source_id, *source_name, *line_id, *line_name, *group_id, *group_name, *country, *platform, *format, *micros,
      *impressions, *clicks, *offers, *matched, *remainder]
