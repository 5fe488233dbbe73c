{{ store_by_day(['publisher_id', 'date_day']) }}

with stored as (
    select * from {{ ref('stg_admob__days') }}
),

receipts as (
    select * from {{ ref('stg_admob__receipts') }}
),

-- Users may delete the days before some date. That date is taken to be the first day left from the account's oldest
-- sync. The earliest stored day won't do, since a later sync can bring a deleted day back.
oldest_reads as (
    select
        stream_name,
        publisher_id,
        date_day,
        row_number() over (partition by stream_name, publisher_id order by synced_at, date_day) as oldest_first
    from {{ ref('stg_admob__reads') }}
    where row_count > 0
),

-- Where an account has no row left, the other accounts say how far the deleting can have gone.
stream_starts as (
    select
        stream_name,
        max(date_day) as date_day
    from oldest_reads
    where oldest_first = 1
    group by stream_name
),

-- A stream or an account that the last sync didn't check has been given up, and its rows may all be deleted.
last_checks as (
    select
        stream_name,
        publisher_id,
        max(checked_at) < max(max(case when stream_name in ('daily_totals', 'mediation_reports') then checked_at end))
            over () as is_given_up
    from receipts
    group by stream_name, publisher_id
),

zones as (
    select
        publisher_id,
        max(reporting_time_zone) as reporting_time_zone
    from stored
    group by publisher_id
),

paired as (
    select
        coalesce(stored.stream_name, receipts.stream_name) as stream_name,
        coalesce(stored.publisher_id, receipts.publisher_id) as publisher_id,
        coalesce(stored.date_day, receipts.date_day) as date_day,
        coalesce(stored.row_count, 0) as row_count,
        coalesce(stored.estimated_earnings_micros, 0) as estimated_earnings_micros,
        coalesce(stored.unattributed_micros, 0) as unattributed_micros,
        case when stored.row_count > 0 then stored.impressions else 0 end as impressions,
        case when stored.row_count > 0 then stored.clicks else 0 end as clicks,
        case
            when stored.row_count > 0 then stored.currency_code
            else coalesce(receipts.currency_code, stored.currency_code)
        end as currency_code,
        stored.reporting_time_zone as stored_time_zone,
        stored.synced_at,
        stored.last_record_at,
        stored.is_complete as is_read_complete,
        stored.day_version,
        coalesce(stored.has_stale_rows, false) as has_stale_rows,
        receipts.status as receipt_status,
        receipts.row_count as receipt_row_count,
        receipts.estimated_earnings_micros as receipt_earnings_micros,
        receipts.currency_code as receipt_currency_code,
        receipts.total_earnings_micros,
        receipts.account_currency_code,
        receipts.account_earnings_micros,
        receipts.checked_at
    from stored
    full outer join receipts on {{ same_day('stored', 'receipts') }}
),

standings as (
    select
        paired.*,
        coalesce(paired.stored_time_zone, zones.reporting_time_zone) as reporting_time_zone,
        case
            when paired.receipt_status is null then 'unconfirmed'
            when paired.receipt_status = 'expired' then 'expired'
            when
                paired.row_count = paired.receipt_row_count
                and coalesce(paired.estimated_earnings_micros = paired.receipt_earnings_micros, true)
                and coalesce(paired.currency_code = paired.receipt_currency_code, true)
                and not paired.has_stale_rows
                then 'loaded'
            -- Airbyte commits each stream by itself, so rows can be ahead of their receipt.
            when paired.last_record_at > paired.checked_at then 'unconfirmed'
            when paired.row_count > 0 then 'mismatch'
            when paired.date_day < coalesce(oldest_reads.date_day, stream_starts.date_day) then 'deleted'
            when oldest_reads.date_day is null and last_checks.is_given_up then 'deleted'
            else 'mismatch'
        end as standing
    from paired
    left join zones on paired.publisher_id = zones.publisher_id
    left join oldest_reads
        on
            paired.stream_name = oldest_reads.stream_name
            and paired.publisher_id = oldest_reads.publisher_id
            and oldest_reads.oldest_first = 1
    left join stream_starts on paired.stream_name = stream_starts.stream_name
    left join last_checks
        on paired.stream_name = last_checks.stream_name and paired.publisher_id = last_checks.publisher_id
),

dated as (
    select
        *,
        case standing when 'unconfirmed' then synced_at else checked_at end as read_at
    from standings
),

clocked as (
    select
        *,
        {{ local_time('read_at', known_zone("coalesce(reporting_time_zone, 'UTC')")) }} as read_at_local,
        row_number() over (
            partition by publisher_id, date_day
            order by
                case when stream_name in ('daily_totals', 'mediation_reports') then 0 else 1 end,
                case when row_count > 0 or standing = 'loaded' then 0 else 1 end,
                stream_name
        ) as preference
    from dated
),

judged as (
    select
        *,
        case standing
            when 'loaded' then true
            when 'expired' then row_count > 0
            when 'unconfirmed' then is_read_complete
            else false
        end as is_complete,
        -- AdMob's data lags by about four hours.
        read_at_local < {{ add_hours('date_day', 24 + 4) }} as is_arriving,
        cast(read_at_local as date) >= {{ settles_on('date_day') }} as is_settled
    from clocked
)

select
    stream_name,
    publisher_id,
    date_day,
    standing,
    is_complete,
    read_at_local < {{ add_hours('date_day', 24) }} as is_partial_day,
    is_arriving,
    coalesce(is_complete and not is_arriving, false) as is_finished,
    is_settled,
    standing in ('loaded', 'expired') and is_settled and read_at >= {{ frozen_at('date_day') }} as is_final,
    preference = 1 and stream_name in ('daily_totals', 'mediation_reports') as is_revenue_source,
    row_count,
    estimated_earnings_micros,
    unattributed_micros,
    impressions,
    clicks,
    currency_code,
    receipt_status,
    receipt_row_count,
    receipt_earnings_micros,
    total_earnings_micros,
    account_currency_code,
    {{ money_from_micros('account_earnings_micros') }} as account_earnings,
    account_earnings_micros,
    reporting_time_zone,
    synced_at,
    checked_at,
    read_at,
    day_version
from judged
