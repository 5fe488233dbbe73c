{#
    No two rows share the values of `columns`. Null is a value like any other.
    It sorts all of history, so `admob sync` leaves it out. In the revenue reports, a repeated row fails sums_match too.
#}
{% test unique_grain(model, columns) %}
{{ config(tags=['exhaustive']) }}

select {{ columns | join(', ') }}
from {{ model }}
group by {{ columns | join(', ') }}
having count(*) > 1

{% endtest %}
