{% macro money_from_micros(micros) -%}
    {{ adapter.dispatch('admob_money_from_micros', 'admob')(micros) }}
{%- endmacro %}

{# Multiplies, because DuckDB turns a divided decimal into a double. #}
{% macro default__admob_money_from_micros(micros) -%}
    cast(cast({{ micros }} as decimal(28, 0)) * 0.000001 as decimal(38, 6))
{%- endmacro %}

{# Divides, because 0.000001 is a double here. #}
{% macro bigquery__admob_money_from_micros(micros) -%}
    (cast({{ micros }} as numeric) / 1000000)
{%- endmacro %}

{# A fraction; null where the denominator is zero or null. #}
{% macro safe_ratio(numerator, denominator) -%}
    {{ as_type(numerator, 'double') }} / nullif({{ as_type(denominator, 'double') }}, 0)
{%- endmacro %}

{# A sum of integers as a bigint, where databases would widen it; zero where every value is null. #}
{% macro total(expression) -%}
    {{ as_type('coalesce(sum(' ~ expression ~ '), 0)', 'integer') }}
{%- endmacro %}

{# The same for a count, such as impressions. It is null on every row of a day if its column wasn't synced. #}
{% macro total_or_null(expression) -%}
    {{ as_type('sum(' ~ expression ~ ')', 'integer') }}
{%- endmacro %}

{# The measures of every revenue mart, from a relation that holds their sums. #}
{% macro revenue_columns(sums) -%}
    {{ money_from_micros(sums ~ '.estimated_earnings_micros') }} as estimated_earnings,
    {{ sums }}.estimated_earnings_micros,
    {{ sums }}.impressions,
    {{ sums }}.clicks,
    {{ safe_ratio(sums ~ '.estimated_earnings_micros', sums ~ '.impressions * 1000') }} as ecpm,
    {{ safe_ratio(sums ~ '.clicks', sums ~ '.impressions') }} as ctr
{%- endmacro %}

{# The measures of the marts that have requests. #}
{% macro request_columns(sums) -%}
    {{ sums }}.ad_requests,
    {{ sums }}.matched_requests,
    {{ safe_ratio(sums ~ '.matched_requests', sums ~ '.ad_requests') }} as match_rate,
    {{ safe_ratio(sums ~ '.impressions', sums ~ '.matched_requests') }} as show_rate
{%- endmacro %}

{% macro revenue_sums() -%}
    {{ total('estimated_earnings_micros') }} as estimated_earnings_micros,
    {{ total_or_null('impressions') }} as impressions,
    {{ total_or_null('clicks') }} as clicks
{%- endmacro %}

{# The part of the earnings that is a remainder. #}
{% macro unattributed_sum() -%}
    {{ total('case when is_remainder then estimated_earnings_micros end') }} as unattributed_micros
{%- endmacro %}

{% macro request_sums() -%}
    {{ total_or_null('ad_requests') }} as ad_requests,
    {{ total_or_null('matched_requests') }} as matched_requests
{%- endmacro %}
