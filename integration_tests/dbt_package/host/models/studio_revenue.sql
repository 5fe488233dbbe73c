{{ config(materialized='table', schema='finance') }}

select {{ total('sum(estimated_earnings_micros)') }} as micros from {{ ref('admob__app_report') }}
