{%- set factor = var('admob_anomaly_factor') | float -%}

with app_norms as (
    select * from {{ ref('admob__norms') }}
    where level = 'app' and weeks >= 3 and usual_impressions >= {{ var('admob_anomaly_min_impressions') | int }}
),

-- `extra_unattributed` is the account's unattributed revenue less its norm. Any of it may belong to this app.
measures as (
    select
        {{ text_literal('revenue') }} as measure,
        date_day,
        publisher_id,
        app_id,
        currency_code,
        estimated_earnings_micros as observed,
        usual_earnings_micros as expected,
        lowest_earnings_micros as lowest,
        highest_earnings_micros as highest,
        unattributed_micros - usual_unattributed_micros as extra_unattributed
    from app_norms

    union all

    select
        {{ text_literal('row_count') }} as measure,
        app_norms.date_day,
        app_norms.publisher_id,
        app_norms.app_id,
        app_norms.currency_code,
        app_norms.row_count as observed,
        app_norms.usual_row_count as expected,
        app_norms.lowest_row_count as lowest,
        app_norms.highest_row_count as highest,
        0 as extra_unattributed
    from app_norms
    inner join {{ aliasable(ref('admob__days')) }} as days
        on app_norms.publisher_id = days.publisher_id and app_norms.date_day = days.date_day
    where
        days.stream_name = 'mediation_reports'
        and days.is_finished
        -- While much of the detail is late or doubled, no app has its usual rows.
        and abs(days.unattributed_micros) <= days.estimated_earnings_micros / 10
        -- A handful of rows can halve by chance.
        and app_norms.usual_row_count >= 10
        -- A week whose detail isn't loaded counts as no rows, which would pull the norm down.
        and app_norms.lowest_row_count > 0
),

bounded as (
    select
        *,
        {{ as_type('observed + greatest(extra_unattributed, 0)', 'double') }} as at_most,
        {{ as_type('observed + least(extra_unattributed, 0)', 'double') }} as at_least
    from measures
),

-- Some apps vary this much every week, so the day must also be 20% under their lowest week or 25% over their highest.
unusual as (
    select * from bounded
    where
        (at_most * {{ factor }} < expected and at_most * 1.25 < lowest)
        or (at_least / {{ factor }} > expected and at_least / 1.25 > highest)
)

select
    unusual.date_day,
    unusual.publisher_id,
    unusual.app_id,
    app_names.display_name as app_name,
    unusual.currency_code,
    unusual.measure,
    {%- for column in ['observed', 'expected'] %}
        case unusual.measure
            when 'revenue' then {{ money_from_micros('unusual.' ~ column) }}
            else {{ as_type('unusual.' ~ column, 'decimal') }}
        end as {{ column }},
    {%- endfor %}
    {{ safe_ratio('unusual.observed - unusual.expected', 'unusual.expected') }} as relative_change
from unusual
{{ join_names('app', 'unusual') }}
