{#-
    A read is what one sync sent for one day. A table can hold several reads of a day, as in Append mode or after a
    killed sync, and this model chooses those that count. It can't go by receipts, which a user may not sync.
-#}

{#- Raise this when an incremental model's logic changes: the next run then rebuilds every day. -#}
{%- set revision = 3 -%}
{%- set day = 'stream_name, publisher_id, date_day' -%}
{%- set columns = dict(
    dict.fromkeys(['day_row_count', 'estimated_earnings_micros'] + count_columns(), 'integer'),
    currency_code='text', reporting_time_zone='text'
) -%}

with reads as (
    {% for stream, table in report_tables().items() %}
        {% set stored = table.columns if table else {} %}
        {{ require_columns(stream, table) }}
        select
            {{ text_literal(stream) }} as stream_name,
            publisher_id,
            date_day,
            synced_at,
            max(currency_code) as currency_code,
            max(reporting_time_zone) as reporting_time_zone,
            -- The Connector Builder edition counts no rows. It has only full refresh, which loads all or nothing.
            {% if 'day_row_count' in stored %}
                max(day_row_count) as day_row_count,
            {% else %}
                count(distinct case when not is_tombstone then id end) as day_row_count,
            {% endif %}
            count(case when not is_tombstone then 1 end) as row_count,
            -- Only a day's last row has day_row_count, so any further one was delivered twice.
            greatest(count(day_row_count) - 1, 0) as repeated_last_rows,
            -- The tombstones that withdraw release 0.1.0's ids have no place, but their read has.
            count(day_row_number) > 0
            {{ 'or count(case when is_tombstone then 1 end) > 0' if 'day_row_number' in stored }} as has_places,
            max(case when not is_tombstone then day_row_number end) as last_place,
            min(case when is_tombstone then day_row_number end) as first_tombstone,
            max(case when is_tombstone then day_row_number end) as last_tombstone,
            {{ total('estimated_earnings_micros') }} as estimated_earnings_micros,
            -- AdMob may leave out a count that is zero. But earnings with no count at all mean that it was unticked.
            {% for name in count_columns() %}
                case
                    when count(case when not is_tombstone then {{ name }} end) > 0 then {{ total(name) }}
                    when {{ name in stored }} and {{ total('estimated_earnings_micros') }} = 0 then 0
                end as {{ name }},
            {% endfor %}
            {{ unattributed_sum() }}
        from ({{ report_records(table, columns) }}) as sent
        where not is_stray
        group by publisher_id, date_day, synced_at
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

counted as (
    select
        *,
        case
            -- A tombstone in the first place empties the day.
            when has_places then first_tombstone = 1 or row_count - repeated_last_rows >= day_row_count
            -- Without places, a later read that was cut short may have overwritten some of this one's rows.
            else
                sum(row_count - repeated_last_rows) over (
                    partition by {{ day }}, has_places order by synced_at desc
                    rows between unbounded preceding and current row
                ) >= day_row_count
        end as is_complete
    from reads
),

-- A read with places outranks any without, which only release 0.1.0 and the Builder edition send.
-- A table with one record for each id holds at most one complete read with places, so a wrong clock does no harm.
chosen as (
    select
        {{ day }},
        coalesce(
            max(case when is_complete and has_places then synced_at end),
            max(case when is_complete then synced_at end)
        ) as complete_at,
        count(case when is_complete and has_places then 1 end) > 0 as is_complete_with_places,
        count(case when has_places then 1 end) > 0 as has_places
    from counted
    group by {{ day }}
),

judged as (
    select
        counted.*,
        case
            when chosen.is_complete_with_places then counted.synced_at = chosen.complete_at
            -- Rows without places get no tombstone when their day becomes empty, so an empty receipt withdraws them.
            when not counted.has_places and receipts.row_count = 0 then false
            when chosen.complete_at is not null then not counted.has_places and counted.synced_at >= chosen.complete_at
            else counted.has_places = chosen.has_places
        end as is_current
    from counted
    inner join chosen on {{ same_day('counted', 'chosen') }}
    left join {{ aliasable(ref('stg_admob__receipts')) }} as receipts on {{ same_day('counted', 'receipts') }}
),

versions as (
    select
        {{ day }},
        {{ hash_of([
            revision, 'stream_name', 'publisher_id', 'date_day', 'count(*)', 'max(currency_code)',
            local_time('min(synced_at)', "'UTC'"), local_time('max(synced_at)', "'UTC'"),
            total('row_count'), total('estimated_earnings_micros'),
            total_or_null('impressions'), total_or_null('clicks')
        ]) }} as day_version,
        count(*) > 1
        or sum(repeated_last_rows) > 0
        or sum(row_count) <> coalesce(max(day_row_count), 0) as has_repeated_ids
    from judged
    where is_current
    group by {{ day }}
)

select
    judged.stream_name,
    judged.publisher_id,
    judged.date_day,
    judged.synced_at,
    judged.currency_code,
    judged.reporting_time_zone,
    judged.row_count,
    judged.last_place,
    judged.last_tombstone,
    judged.estimated_earnings_micros,
    judged.unattributed_micros,
    judged.impressions,
    judged.clicks,
    judged.ad_requests,
    judged.matched_requests,
    coalesce(judged.is_complete, false) as is_complete,
    judged.is_current,
    versions.has_repeated_ids,
    versions.day_version
from judged
inner join versions on {{ same_day('judged', 'versions') }}
