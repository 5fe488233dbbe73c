{#
    Aggregates for admob__norms. A group holds a day's own row and one for each of its `weeks` earlier weeks, which are
    marked `is_earlier`. A week in which an app or an ad source has no row counts as zero.
#}

{% macro earlier_lowest(measure) -%}
    case
        when count(case when is_earlier then 1 end) < weeks then 0
        else min(case when is_earlier then {{ measure }} end)
    end
{%- endmacro %}

{% macro earlier_highest(measure) -%}
    case when weeks > 0 then coalesce(max(case when is_earlier then {{ measure }} end), 0) end
{%- endmacro %}

{# Rounded down. The median of three or four values is the mean of those between the lowest and the highest. #}
{% macro earlier_median(measure) -%}
    {%- set middle -%}
        coalesce(sum(case when is_earlier then {{ measure }} end), 0)
        - case when weeks >= 3 then {{ earlier_lowest(measure) }} + {{ earlier_highest(measure) }} else 0 end
    {%- endset -%}
    {%- set how_many = 'case when weeks >= 3 then weeks - 2 else weeks end' -%}
    {{ as_type('floor(' ~ safe_ratio(middle, how_many) ~ ')', 'integer') }}
{%- endmacro %}
