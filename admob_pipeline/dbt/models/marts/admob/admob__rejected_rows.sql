with rejected as (
    {% for stream, table in report_tables().items() %}
        select
            {{ text_literal(stream) }} as stream_name,
            *
        from ({{ report_records(table, {'validation_error': 'text', 'raw_row': 'text'}) }}) as sent
        where validation_error is not null
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

ranked as (
    select
        rejected.*,
        row_number() over (partition by rejected.stream_name, rejected.id order by rejected.synced_at desc) as recency
    from rejected
    left join {{ aliasable(ref('stg_admob__reads')) }} as reads
        on {{ same_day('rejected', 'reads') }} and rejected.synced_at = reads.synced_at
    where rejected.is_stray or reads.is_current
)

select
    stream_name,
    id,
    publisher_id,
    date_day,
    validation_error,
    raw_row,
    is_stray,
    synced_at
from ranked
where recency = 1
