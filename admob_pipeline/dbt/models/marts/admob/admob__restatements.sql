{{ index_on(['publisher_id', 'date_day']) }}

with moves as (
    select
        *,
        app_id is null and ad_source_id is null as is_remainder
    from {{ ref('int_admob__revenue_history') }}
    where is_restatement and not is_heading
)

select
    {{ hash_of([
        'moves.stream_name', 'moves.publisher_id', 'moves.date_day', 'moves.edition',
        'moves.currency_code', 'moves.app_id', 'moves.ad_source_id'
    ]) }} as restatement_id,
    moves.date_day,
    {{ month_of('moves.date_day') }} as date_month,
    moves.publisher_id,
    -- An app or ad source may have left every other mart, so its name is remembered too.
    moves.app_id,
    {{ name_or_unattributed('coalesce(app_names.display_name, moves.app_name)', 'moves') }} as app_name,
    {{ name_or_unattributed('coalesce(app_names.app_label, moves.app_name, moves.app_id)', 'moves') }} as app_label,
    moves.ad_source_id,
    {{ name_or_unattributed('coalesce(ad_source_names.display_name, moves.ad_source_name)', 'moves') }}
        as ad_source_name,
    moves.is_remainder,
    moves.currency_code,
    {{ money_from_micros('moves.old_earnings_micros') }} as old_earnings,
    {{ money_from_micros('moves.new_earnings_micros') }} as new_earnings,
    {{ money_from_micros('moves.new_earnings_micros - moves.old_earnings_micros') }} as change,
    moves.old_earnings_micros,
    moves.new_earnings_micros,
    moves.new_earnings_micros - moves.old_earnings_micros as change_micros,
    moves.seen_at,
    moves.edition,
    moves.was_final
from moves
{{ join_names('app', 'moves') }}
{{ join_names('ad_source', 'moves') }}
