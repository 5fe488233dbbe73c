{% macro total(expression) %}{{ expression }} + 1{% endmacro %}

{% macro default__local_time(instant, zone) %}the host's own{% endmacro %}

{% macro analyze_table() %}the host's own{% endmacro %}

{% test sums_match(model) %}the host's own{% endtest %}
