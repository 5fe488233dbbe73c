{%- set table = admob_table('report_days') -%}
{{ require_columns('report_days', table) }}

with sent as (
    {{ select_or_empty(table, {
        'stream': 'text', 'publisher_id': 'text', 'date': 'date', 'status': 'text', 'row_count': 'integer',
        'estimated_earnings_micros': 'integer', 'currency_code': 'text', 'total_earnings_micros': 'integer',
        'account_currency_code': 'text', 'account_earnings_micros': 'integer', 'checked_at': 'instant'
    }) }}
),

ranked as (
    select
        *,
        row_number() over (partition by stream, publisher_id, date order by checked_at desc) as recency
    from sent
)

select
    stream as stream_name,
    publisher_id,
    date as date_day,
    status,
    row_count,
    estimated_earnings_micros,
    currency_code,
    total_earnings_micros,
    account_currency_code,
    account_earnings_micros,
    checked_at
from ranked
where recency = 1
