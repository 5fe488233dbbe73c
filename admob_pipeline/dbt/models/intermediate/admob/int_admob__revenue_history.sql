{{ config(materialized='incremental', full_refresh=false) }}
{{ store_by_day(['date_day']) }}

{%- set day = 'stream_name, publisher_id, date_day' -%}
{%- set remembered = {
    'stream_name': 'text', 'publisher_id': 'text', 'date_day': 'date', 'edition': 'integer', 'is_heading': 'boolean',
    'day_version': 'text', 'is_month_final': 'boolean', 'currency_code': 'text', 'app_id': 'text', 'app_name': 'text',
    'ad_source_id': 'text', 'ad_source_name': 'text', 'old_earnings_micros': 'integer', 'new_earnings_micros': 'integer',
    'is_restatement': 'boolean', 'seen_at': 'instant'
} %}

with past as (
    {% if is_incremental() %}
        select {{ remembered | join(', ') }} from {{ this }}
    {% else %}
        {{ select_or_empty(none, remembered) }}
    {% endif %}
),

headings as (
    select
        *,
        row_number() over (partition by {{ day }} order by edition desc) as recency
    from past
    where is_heading
),

days as (
    select
        stream_days.*,  -- noqa: AM04
        stream_days.is_final and months.is_final as is_month_final
    from {{ aliasable(ref('admob__days')) }} as stream_days
    inner join {{ aliasable(ref('admob__months')) }} as months
        on stream_days.publisher_id = months.publisher_id and {{ month_of('stream_days.date_day') }} = months.date_month
    where stream_days.stream_name in ('daily_totals', 'mediation_reports')
),

-- Both streams see a change, and only one lists it. That is the detail, which has ad sources, if it has followed the
-- day. It hasn't if its rows are deleted, or if daily_totals has listed a change since its last edition.
followed_days as (
    select
        detail.publisher_id,
        detail.date_day
    from headings as detail
    inner join days on {{ same_day('detail', 'days') }}
    left join headings as totals
        on
            totals.stream_name = 'daily_totals'
            and detail.publisher_id = totals.publisher_id
            and detail.date_day = totals.date_day
            and totals.recency = 1
    where
        detail.stream_name = 'mediation_reports'
        and detail.recency = 1
        and days.standing <> 'deleted'
        and not coalesce(totals.is_restatement and totals.seen_at > detail.seen_at, false)
),

-- A day gets an edition once it is finished, each time that its rows change, and when its month becomes final.
due as (
    select
        days.stream_name,
        days.publisher_id,
        days.date_day,
        days.day_version,
        days.row_count,
        coalesce(headings.edition, 0) + 1 as edition,
        coalesce(days.currency_code, headings.currency_code) as currency_code,
        headings.edition is not null
        and coalesce(days.currency_code = headings.currency_code, true)
        and days.stream_name
        = case when followed_days.date_day is null then 'daily_totals' else 'mediation_reports' end as is_restatement,
        coalesce(headings.is_month_final, false) as was_final,
        days.is_month_final or coalesce(headings.is_month_final, false) as is_month_final,
        case when days.row_count > 0 then days.synced_at else days.read_at end as seen_at
    from days
    left join headings on {{ same_day('days', 'headings') }} and headings.recency = 1
    left join followed_days on days.publisher_id = followed_days.publisher_id and days.date_day = followed_days.date_day
    where
        days.is_finished
        and (
            headings.edition is null
            or days.day_version is distinct from headings.day_version
            or (days.is_month_final and not headings.is_month_final)
        )
),

held as (
    {% for parent, stream in [('placement_days', 'mediation_reports'), ('app_days', 'daily_totals')] %}
        select
            due.stream_name,
            due.publisher_id,
            due.date_day,
            sums.currency_code,
            sums.app_id,
            sums.app_name,
            {% for column in ['ad_source_id', 'ad_source_name'] %}
                {{ 'sums.' ~ column if parent == 'placement_days' else as_type('null', 'text') }} as {{ column }},
            {% endfor %}
            0 as old_earnings_micros,
            sums.estimated_earnings_micros as new_earnings_micros
        from {{ aliasable(ref('int_admob__' ~ parent)) }} as sums
        inner join due on sums.day_version = due.day_version and due.stream_name = '{{ stream }}'
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

summed as (
    select distinct {{ day }} from held
),

-- A run of some models alone can leave the sums behind their days. That must not go down as a loss.
editions as (
    select due.*
    from due
    left join summed on {{ same_day('due', 'summed') }}
    where due.row_count = 0 or summed.date_day is not null
),

entries as (
    select * from held
    union all
    select
        past.stream_name,
        past.publisher_id,
        past.date_day,
        past.currency_code,
        past.app_id,
        past.app_name,
        past.ad_source_id,
        past.ad_source_name,
        past.new_earnings_micros - past.old_earnings_micros as old_earnings_micros,
        0 as new_earnings_micros
    from past
    inner join editions on {{ same_day('past', 'editions') }}
    where not past.is_heading
),

moves as (
    select
        {{ day }},
        false as is_heading,
        currency_code,
        app_id,
        max(app_name) as app_name,
        ad_source_id,
        max(ad_source_name) as ad_source_name,
        {{ total('old_earnings_micros') }} as old_earnings_micros,
        {{ total('new_earnings_micros') }} as new_earnings_micros
    from entries
    group by {{ day }}, currency_code, app_id, ad_source_id
    union all
    select
        {{ day }},
        true as is_heading,
        currency_code,
        null as app_id,
        null as app_name,
        null as ad_source_id,
        null as ad_source_name,
        0 as old_earnings_micros,
        0 as new_earnings_micros
    from editions
)

select
    moves.*,
    editions.edition,
    editions.day_version,
    editions.is_restatement,
    editions.was_final,
    editions.is_month_final,
    editions.seen_at
from moves
inner join editions on {{ same_day('moves', 'editions') }}
where moves.is_heading or moves.old_earnings_micros <> moves.new_earnings_micros
