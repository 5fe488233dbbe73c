{%- set grain -%}
    judged.publisher_id, judged.currency_code, judged.mediation_group_id, days.format, judged.line_type
{%- endset -%}

-- A line's own figures won't do, since one line can serve several formats, as in AdMob's default group.
select
    {{ grain }},
    {{ total('days.estimated_earnings_micros') }} as estimated_earnings_micros,
    {{ total_or_null('days.impressions') }} as impressions
from {{ aliasable(ref('int_admob__placement_days')) }} as days
inner join {{ aliasable(ref('admob__waterfall_lines')) }} as judged
    on
        days.publisher_id = judged.publisher_id
        {%- for column in ['currency_code', 'mediation_group_id', 'ad_source_id', 'ad_source_instance_id'] %}
            and coalesce(days.{{ column }}, '') = coalesce(judged.{{ column }}, '')
        {%- endfor %}
where days.date_day between judged.first_day and judged.last_day
group by {{ grain }}
