{# Joins the current names of a relation's customer, campaign and ad group, as `<kind>_names`. #}
{% macro join_google_ads_names(relation, kinds=['customer', 'campaign', 'ad_group']) -%}
    {%- for kind in kinds %}
    left join {{ aliasable(ref('admob', 'int_google_ads__names')) }} as {{ kind }}_names
        on {{ kind }}_names.kind = '{{ kind }}' and {{ kind }}_names.id = {{ relation }}.{{ kind }}_id
    {%- endfor %}
{%- endmacro %}

{# The first columns of the campaign report and the views. They need join_google_ads_names. #}
{% macro google_ads_place_columns(relation, kinds=['customer', 'campaign', 'ad_group']) -%}
    {{ relation }}.date_day,
    {%- for kind in kinds %}
    {{ relation }}.{{ kind }}_id,
    {{ kind }}_names.display_name as {{ kind }}_name,
    {%- endfor %}
    customer_names.currency_code
{%- endmacro %}

{# The measures that they share, from a relation that holds their sums. #}
{% macro google_ads_traffic_columns(sums) -%}
    {{ sums }}.impressions,
    {{ sums }}.clicks,
    {{ sums }}.interactions,
    {{ safe_ratio(sums ~ '.clicks', sums ~ '.impressions') }} as ctr,
    {{ money_from_micros(sums ~ '.cost_micros') }} as cost,
    {{ sums }}.cost_micros
{%- endmacro %}

{% macro google_ads_conversion_columns(sums) -%}
    {{ safe_ratio(sums ~ '.cost_micros', sums ~ '.clicks * 1000000') }} as average_cpc,
    {{ sums }}.conversions,
    {{ safe_ratio(sums ~ '.conversions', sums ~ '.interactions') }} as conversion_rate,
    {{ safe_ratio(sums ~ '.cost_micros', sums ~ '.conversions * 1000000') }} as cost_per_conversion
{%- endmacro %}

{% macro google_ads_sums() -%}
    {%- for column in ['impressions', 'clicks', 'interactions', 'cost_micros'] %}
    {{ total_or_null(column) }} as {{ column }},
    {%- endfor %}
    {{ as_type('sum(conversions)', 'decimal') }} as conversions
{%- endmacro %}
