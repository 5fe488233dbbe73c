{{ index_on(['publisher_id', 'date_day']) }}

{%- set sides = {'detail': 'mediation_reports', 'totals': 'daily_totals'} %}

with sums as (
    select
        date_day,
        publisher_id,
        currency_code,
        {% for side, stream in sides.items() %}
            {{ total("case when stream_name = '" ~ stream ~ "' then estimated_earnings_micros end") }}
                as {{ side }}_micros,
        {% endfor %}
        {{ total("case when stream_name = 'mediation_reports' and is_remainder then estimated_earnings_micros end") }}
            as unattributed_micros,
        -- AdMob rounds each row by itself.
        {{ total('row_count') }} as tolerance_micros
    from {{ ref('int_admob__app_days') }}
    group by date_day, publisher_id, currency_code
),

-- A stream's side is zero on a day that it read as empty, and null on one that it doesn't hold.
days as (
    select
        *,
        -- All of the day should be there: it has a receipt for its rows, or else its rows say so.
        standing in ('loaded', 'mismatch') or (standing = 'unconfirmed' and is_complete) as is_delivered,
        -- A day with a remainder differs too, but it adds up to its total and so explains nothing.
        receipt_status = 'differs' and receipt_earnings_micros <> total_earnings_micros as is_off_its_total
    from {{ ref('admob__days') }}
    where row_count > 0 or is_complete or standing in ('loaded', 'mismatch')
),

compared as (
    select
        sums.date_day,
        sums.publisher_id,
        sums.currency_code,
        sums.tolerance_micros,
        sums.unattributed_micros,
        {% for side in sides %}
            case when {{ side }}.read_at is not null then sums.{{ side }}_micros end as {{ side }}_micros,
            {{ side }}.read_at as {{ side }}_synced_at,
        {% endfor %}
        coalesce(detail.is_settled and totals.is_settled, false) as is_settled,
        coalesce(
            detail.is_settled and totals.is_settled and detail.is_delivered and totals.is_delivered
            -- AdMob may restate a day between the two streams' reads. Their receipts then give different totals.
            and case
                when detail.standing <> 'unconfirmed' and totals.standing <> 'unconfirmed'
                    then detail.total_earnings_micros = totals.total_earnings_micros
                else detail.read_at = totals.read_at
            end,
            false
        ) as is_comparable,
        coalesce(
            detail.standing = 'loaded' and totals.standing = 'loaded'
            and (detail.is_off_its_total or totals.is_off_its_total),
            false
        ) as is_explained
    from sums
    {% for side, stream in sides.items() %}
        left join days as {{ side }}
            on
                {{ side }}.stream_name = '{{ stream }}'
                and sums.publisher_id = {{ side }}.publisher_id
                and sums.date_day = {{ side }}.date_day
    {% endfor %}
),

judged as (
    select
        *,
        is_comparable and abs(detail_micros - totals_micros) > tolerance_micros as disagrees
    from compared
)

select
    date_day,
    publisher_id,
    currency_code,
    {{ money_from_micros('detail_micros') }} as detail_earnings,
    {{ money_from_micros('totals_micros') }} as total_earnings,
    detail_micros - totals_micros as difference_micros,
    tolerance_micros,
    unattributed_micros,
    is_settled,
    is_comparable,
    disagrees and is_explained as is_accepted,
    disagrees and not is_explained as is_mismatch,
    detail_synced_at,
    totals_synced_at as total_synced_at
from judged
