{# Joins the latest name of an app, ad unit, ad source, its instance or a mediation group, as `<kind>_names`. #}
{% macro join_names(kind, relation) -%}
    left join {{ aliasable(ref('int_admob__names')) }} as {{ kind }}_names
        on {{ kind }}_names.kind = '{{ kind }}'
        and {{ kind }}_names.publisher_id = {{ relation }}.publisher_id
        and {{ kind }}_names.id = {{ relation }}.{{ kind }}_id
{%- endmacro %}

{# `name` on a row of AdMob's, and "Unattributed" on a remainder. #}
{% macro name_or_unattributed(name, relation) -%}
    case when {{ relation }}.is_remainder then 'Unattributed' else {{ name }} end
{%- endmacro %}

{# The columns `<kind>_id` and `<kind>_name`. They need join_names. #}
{% macro id_and_name(kind, relation) -%}
    {{ relation }}.{{ kind }}_id,
    {{ name_or_unattributed(kind ~ '_names.display_name', relation) }} as {{ kind }}_name
{%- endmacro %}

{# The columns app_id, app_name and app_label. They need join_names. #}
{% macro app_columns(relation) -%}
    {{ id_and_name('app', relation) }},
    {{ name_or_unattributed('app_names.app_label', relation) }} as app_label
{%- endmacro %}
