with totals as (
    select
        day_version,
        publisher_id,
        date_day,
        currency_code,
        app_id,
        is_remainder,
        max(app_name) as app_name,
        {{ as_type('null', 'text') }} as platform,
        max(synced_at) as synced_at,
        count(*) as row_count,
        {{ request_sums() }},
        {{ revenue_sums() }}
    from {{ ref('stg_admob__daily_totals') }}
    group by day_version, publisher_id, date_day, currency_code, app_id, is_remainder
),

detail as (
    select
        day_version,
        publisher_id,
        date_day,
        currency_code,
        app_id,
        is_remainder,
        max(app_name) as app_name,
        max(platform) as platform,
        max(synced_at) as synced_at,
        {{ total('row_count') }} as row_count,
        -- One request is offered to several ad sources, so detail can't give these.
        {{ as_type('null', 'integer') }} as ad_requests,
        {{ as_type('null', 'integer') }} as matched_requests,
        {{ revenue_sums() }}
    from {{ ref('int_admob__placement_days') }}
    group by day_version, publisher_id, date_day, currency_code, app_id, is_remainder
)

select
    {{ text_literal('daily_totals') }} as stream_name,
    *
from totals
union all
select
    {{ text_literal('mediation_reports') }} as stream_name,
    *
from detail
