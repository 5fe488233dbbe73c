"""Raw tables for many accounts and years, made in SQL because a sync of them would take minutes."""

DAYS = 7 * 365
ROWS_A_DAY = 2
MICROS_A_ROW = 1_000_000


def store_long_history(warehouse, accounts):
    """Each account has two apps, and each app a row a day in both reports."""
    warehouse.execute(f"""
        create schema admob_raw;
        create table admob_raw.mediation_reports as
        select
            md5(concat(account, '/', age, '/', place)) as id,
            md5(concat(place, '/', age, '/', account)) as dimension_key,
            concat('pub-', 1000000000000000 + account) as publisher_id,
            date '2025-12-31' - cast(age as integer) as date,
            timestamptz '2026-01-05 12:00Z' as synced_at,
            'USD' as currency_code,
            'Europe/Berlin' as reporting_time_zone,
            concat('ca-app-pub-', 1000000000000000 + account, '~', 1000000000 + mod(place, 2)) as app_id,
            concat('Game ', account, ' ', mod(place, 2)) as app_name,
            concat('ca-app-pub-', 1000000000000000 + account, '/', 1000000000 + mod(place, 2)) as ad_unit_id,
            'Banner' as ad_unit_name,
            '5450213213286189855' as ad_source_id,
            'AdMob Network' as ad_source_name,
            concat('line-', account) as ad_source_instance_id,
            'AdMob (default)' as ad_source_instance_name,
            concat('group-', account) as mediation_group_id,
            'Default' as mediation_group_name,
            'US' as country,
            'Android' as platform,
            'banner' as format,
            cast({MICROS_A_ROW} as bigint) as estimated_earnings_micros,
            1000 as impressions,
            10 as clicks,
            2000 as ad_requests,
            1500 as matched_requests,
            place as day_row_number,
            case when place = {ROWS_A_DAY} then place end as day_row_count,
            false as is_remainder,
            cast(null as text) as validation_error,
            cast(null as timestamptz) as _ab_cdc_deleted_at
        from
            generate_series(1, {accounts}) as accounts (account),
            generate_series(1, {DAYS}) as ages (age),
            generate_series(1, {ROWS_A_DAY}) as places (place);

        create table admob_raw.daily_totals as select * from admob_raw.mediation_reports;

        create table admob_raw.report_days as
        select
            stream,
            publisher_id,
            date,
            'whole' as status,
            count(*) as row_count,
            sum(estimated_earnings_micros) as estimated_earnings_micros,
            sum(estimated_earnings_micros) as total_earnings_micros,
            currency_code,
            synced_at as checked_at
        from admob_raw.mediation_reports, (values ('daily_totals'), ('mediation_reports')) as streams (stream)
        group by stream, publisher_id, date, currency_code, synced_at
    """)
