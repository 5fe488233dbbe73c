{%- set summed = {'estimated_earnings_micros': 'integer', 'impressions': 'integer', 'clicks': 'integer'} -%}

with reads as (
    select * from {{ ref('stg_admob__reads') }}
),

sums as (
    select
        day_version,
        row_count,
        estimated_earnings_micros,
        impressions,
        clicks,
        unattributed_micros
    from reads
    where is_current and not has_repeated_ids
    {% for stream, table in report_tables().items() if dates_with_repeated_ids(stream) %}
        union all
        select
            day_version,
            count(*) as row_count,
            {{ revenue_sums() }},
            {{ unattributed_sum() }}
        from ({{ current_rows(stream, table, summed, only_repeats=true) }}) as latest
        group by day_version
    {% endfor %}
),

days as (
    select
        stream_name,
        publisher_id,
        date_day,
        day_version,
        max(reporting_time_zone) as reporting_time_zone,
        max(case when is_current then currency_code end) as currency_code,
        max(case when is_current then synced_at end) as synced_at,
        max(synced_at) as last_record_at,
        max(case when is_current and is_complete then synced_at end) as complete_at,
        -- Some older row has a place that the current rows don't fill and no tombstone has emptied.
        coalesce(
            max(last_place) > greatest(
                coalesce(max(case when is_current then last_place end), 0), coalesce(max(last_tombstone), 0)
            ),
            false
        ) as has_stale_rows
    from reads
    group by stream_name, publisher_id, date_day, day_version
)

select
    days.stream_name,
    days.publisher_id,
    days.date_day,
    days.day_version,
    days.reporting_time_zone,
    days.currency_code,
    days.synced_at,
    days.last_record_at,
    coalesce(days.complete_at = days.synced_at, false) as is_complete,
    days.has_stale_rows,
    coalesce(sums.estimated_earnings_micros, 0) as estimated_earnings_micros,
    coalesce(sums.unattributed_micros, 0) as unattributed_micros,
    sums.impressions,
    sums.clicks,
    coalesce(sums.row_count, 0) as row_count
from days
left join sums on days.day_version = sums.day_version
