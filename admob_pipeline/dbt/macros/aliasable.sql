{# A ref that is to get an alias. Under `dbt build --empty` on Postgres, a bare one comes with an alias of its own. #}
{% macro aliasable(relation) -%}
    (select * from {{ relation }})
{%- endmacro %}
