{{ incremental_by_day(indexed=['date_day']) }}

select
    date_day,
    publisher_id,
    currency_code,
    app_id,
    ad_unit_id,
    ad_source_id,
    country,
    format,
    is_remainder,
    coalesce(estimated_earnings_micros, 0) as estimated_earnings_micros,
    impressions,
    clicks,
    day_version
from ({{ unbuilt_mediation_rows() }}) as latest
