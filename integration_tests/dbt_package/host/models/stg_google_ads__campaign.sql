{{ config(materialized='ephemeral') }}

select 1 as the_hosts_own
