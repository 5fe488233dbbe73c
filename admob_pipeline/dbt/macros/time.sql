{# An instant is a timestamp with a zone. These macros never consult the session's zone. #}

{# What clocks in `zone` show at an instant. #}
{% macro local_time(instant, zone) -%}
    {{ adapter.dispatch('admob_local_time', 'admob')(instant, zone) }}
{%- endmacro %}

{% macro default__admob_local_time(instant, zone) -%}
    (({{ instant }}) at time zone {{ zone }})
{%- endmacro %}

{# The same as datetime(instant, zone), which the emulator misreads where the zone is a column. #}
{% macro bigquery__admob_local_time(instant, zone) -%}
    datetime(date({{ instant }}, {{ zone }}), time({{ instant }}, {{ zone }}))
{%- endmacro %}

{% macro snowflake__admob_local_time(instant, zone) -%}
    cast(convert_timezone({{ zone }}, {{ instant }}) as timestamp_ntz)
{%- endmacro %}

{# The instant at which clocks in `zone` show a time. #}
{% macro instant_at(clock_time, zone) -%}
    {{ adapter.dispatch('admob_instant_at', 'admob')(clock_time, zone) }}
{%- endmacro %}

{% macro default__admob_instant_at(clock_time, zone) -%}
    (cast({{ clock_time }} as timestamp) at time zone {{ zone }})
{%- endmacro %}

{% macro bigquery__admob_instant_at(clock_time, zone) -%}
    timestamp(cast({{ clock_time }} as datetime), {{ zone }})
{%- endmacro %}

{# A cast from timestamp_ntz would take the session's zone, so this counts from the epoch. #}
{% macro snowflake__admob_instant_at(clock_time, zone) -%}
    dateadd(
        microsecond,
        datediff(
            microsecond,
            cast('1970-01-01' as timestamp_ntz),
            convert_timezone({{ zone }}, 'UTC', cast({{ clock_time }} as timestamp_ntz))
        ),
        cast('1970-01-01T00:00:00+00:00' as timestamp_tz)
    )
{%- endmacro %}

{# The instant at which a day begins in `zone`. #}
{% macro start_of_day(day, zone) -%}
    {{ adapter.dispatch('admob_start_of_day', 'admob')(day, zone) }}
{%- endmacro %}

{% macro default__admob_start_of_day(day, zone) -%}
    {{ instant_at(day, zone) }}
{%- endmacro %}

{# The emulator refuses timestamp(day, zone) where the zone is a column, so this rounds down from the day's noon. #}
{% macro bigquery__admob_start_of_day(day, zone) -%}
    {%- set utc_midnight = 'timestamp(' ~ day ~ ')' -%}
    {%- set offset = 'datetime_diff(' ~ local_time(utc_midnight, zone) ~ ', cast(' ~ day ~ ' as datetime), hour)' -%}
    timestamp_trunc((timestamp_add({{ utc_midnight }}, interval (12 - {{ offset }}) hour)), day, {{ zone }})
{%- endmacro %}

{% macro add_days(day, days) -%}
    cast({{ dbt.dateadd('day', days, day) | trim }} as date)
{%- endmacro %}

{# The clock time that is some hours after a day began. #}
{% macro add_hours(day, hours) -%}
    ({{ dbt.dateadd('hour', hours, day) | trim }})
{%- endmacro %}

{% macro month_of(day) -%}
    {{ add_days(day, '(1 - ' ~ day_of_month(day) ~ ')') }}
{%- endmacro %}

{% macro next_month(day) -%}
    cast({{ dbt.dateadd('month', 1, month_of(day)) | trim }} as date)
{%- endmacro %}

{% macro days_in_month(day) -%}
    {{ day_of_month(add_days(next_month(day), -1)) }}
{%- endmacro %}

{% macro day_of_month(day) -%}
    {{ as_type('extract(day from ' ~ day ~ ')', 'integer') }}
{%- endmacro %}

{# When AdMob freezes the month of a day: 03:00 Pacific on the 1st of the next. #}
{% macro frozen_at(day) -%}
    {{ instant_at(add_hours(next_month(day), 3), "'America/Los_Angeles'") }}
{%- endmacro %}

{# The date, in the account's zone, from which a check finds a day settled. #}
{% macro settles_on(day) -%}
    {{ add_days(day, 3) }}
{%- endmacro %}
