{{ config(materialized='incremental', pre_hook="{{ admob.delete_outdated_norms() }}") }}
{{ store_by_day(['date_day']) }}

{%- set first_built = first_outdated_norm() %}
{%- set first_needed = add_days(first_built, -28) %}
{%- set counts = ['impressions', 'clicks', 'ad_requests', 'matched_requests'] %}
{%- set over_the_day = 'over (partition by is_detail, publisher_id, date_day)' %}

with needed_days as (
    select * from ({{ finished_days() }}) as finished
    where date_day >= {{ first_needed }}
),

stream_days as (
    select
        false as is_detail,
        publisher_id,
        date_day,
        currency_code,
        day_version,
        unattributed_micros
    from needed_days
    union all
    select
        true as is_detail,
        publisher_id,
        date_day,
        currency_code,
        day_version,
        detail_unattributed_micros as unattributed_micros
    from needed_days
    where has_detail
),

-- A day's figures count for the day itself, and for the norm of its weekday in each of the next four weeks.
uses as (
    {% for days in [0, 7, 14, 21, 28] %}
        select
            *,
            {{ add_days('date_day', days) }} as used_on
        from stream_days
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

compared_days as (
    select
        own.is_detail,
        own.publisher_id,
        own.date_day,
        own.currency_code,
        own.day_version,
        own.unattributed_micros,
        uses.date_day as figures_day,
        uses.date_day < own.date_day as is_earlier,
        uses.unattributed_micros as figures_unattributed_micros,
        count(*) over (partition by own.is_detail, own.publisher_id, own.date_day) - 1 as weeks
    from stream_days as own
    inner join uses
        on
            own.is_detail = uses.is_detail
            and own.publisher_id = uses.publisher_id
            and own.date_day = uses.used_on
            and own.currency_code = uses.currency_code
    where own.date_day >= {{ first_built }}
),

-- A join would do this too, but Postgres may then pair each of an account's days with all the others.
with_unattributed as (
    select
        *,
        {{ earlier_median('figures_unattributed_micros', over_the_day) }} as usual_unattributed_micros
    from compared_days
),

figures as (
    -- An account has a row even on a day when it earned nothing.
    select
        {{ text_literal('account') }} as level,
        false as is_detail,
        days.publisher_id,
        {{ as_type('null', 'text') }} as id,
        days.date_day,
        {{ total('apps.estimated_earnings_micros') }} as micros,
        {%- for column in counts %}
            {{ total('apps.' ~ column) }} as {{ column }},
        {%- endfor %}
        0 as row_count
    from needed_days as days
    left join {{ aliasable(ref('admob__app_report')) }} as apps
        on days.publisher_id = apps.publisher_id and days.date_day = apps.date_day
    group by days.publisher_id, days.date_day

    union all

    select
        {{ text_literal('app') }} as level,
        false as is_detail,
        apps.publisher_id,
        apps.app_id as id,
        apps.date_day,
        apps.estimated_earnings_micros as micros,
        {%- for column in counts %}
            coalesce(apps.{{ column }}, 0) as {{ column }},
        {%- endfor %}
        coalesce(detail.row_count, 0) as row_count
    from {{ aliasable(ref('admob__app_report')) }} as apps
    left join {{ aliasable(ref('int_admob__app_days')) }} as detail
        on
            detail.stream_name = 'mediation_reports'
            and apps.publisher_id = detail.publisher_id
            and apps.date_day = detail.date_day
            and apps.app_id = detail.app_id
            and apps.currency_code = detail.currency_code
    where apps.app_id is not null and apps.date_day >= {{ first_needed }}

    union all

    select
        {{ text_literal('ad_source') }} as level,
        true as is_detail,
        publisher_id,
        ad_source_id as id,
        date_day,
        {{ total('estimated_earnings_micros') }} as micros,
        {%- for column in counts %}
            {{ total(column) }} as {{ column }},
        {%- endfor %}
        0 as row_count
    from {{ ref('admob__ad_source_report') }}
    where ad_source_id is not null and date_day >= {{ first_needed }}
    group by publisher_id, ad_source_id, date_day
),

-- Nothing is joined after this. DuckDB would have to hold these many wide rows in memory for that.
norms as (
    select
        days.publisher_id,
        days.date_day,
        days.currency_code,
        days.day_version,
        days.weeks,
        days.unattributed_micros,
        days.usual_unattributed_micros,
        figures.level,
        figures.id,
        {{ total('case when not is_earlier then micros end') }} as estimated_earnings_micros,
        {{ earlier_median('micros') }} as usual_earnings_micros,
        {{ earlier_lowest('micros') }} as lowest_earnings_micros,
        {{ earlier_highest('micros') }} as highest_earnings_micros,
        {%- for column in counts + ['row_count'] %}
            {{ total('case when not is_earlier then ' ~ column ~ ' end') }} as {{ column }},
            {{ earlier_median(column) }} as usual_{{ column }},
        {%- endfor %}
        {{ earlier_lowest('row_count') }} as lowest_row_count,
        {{ earlier_highest('row_count') }} as highest_row_count
    from with_unattributed as days
    inner join figures
        on
            days.is_detail = figures.is_detail
            and days.publisher_id = figures.publisher_id
            and days.figures_day = figures.date_day
    group by
        days.publisher_id, days.date_day, days.currency_code, days.day_version, days.weeks,
        days.unattributed_micros, days.usual_unattributed_micros, figures.level, figures.id
)

select
    norms.date_day,
    norms.publisher_id,
    norms.level,
    case when norms.level = 'app' then norms.id end as app_id,
    case when norms.level = 'ad_source' then norms.id end as ad_source_id,
    norms.currency_code,
    norms.weeks,
    -- With fewer weeks one odd day moves the norm, and with fewer impressions a day differs from the next by chance.
    norms.weeks >= 3 and norms.usual_impressions >= 1000 as is_reliable,
    norms.estimated_earnings_micros,
    norms.usual_earnings_micros,
    norms.lowest_earnings_micros,
    norms.highest_earnings_micros,
    {%- for column in counts %}
        norms.{{ column }},
        norms.usual_{{ column }},
    {%- endfor %}
    {%- for column in ['row_count', 'usual_row_count', 'lowest_row_count', 'highest_row_count'] %}
        case when norms.level = 'app' then norms.{{ column }} end as {{ column }},
    {%- endfor %}
    norms.unattributed_micros,
    norms.usual_unattributed_micros,
    norms.day_version
from norms
