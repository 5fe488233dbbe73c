"""`ad_source_drop`: an ad source has all but stopped paying, while the others go on."""

from collections.abc import Iterator

from admob_pipeline.answers.alerts.finding import Finding
from admob_pipeline.answers.alerts.spells import Spell, standing_spell
from admob_pipeline.common.money import spoken
from admob_pipeline.marts.days import ADMOB_NETWORK, Days
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import History, Norm

MOST_LEFT = 0.25  # of its norm
LEAST_SHARE_OF_ACCOUNT = 0.02


def ad_source_drops(history: History, detail_days: Days, names: Names) -> Iterator[Finding]:
    accounts = {row.date_day: row for row in history.account}
    too_early = {day.date_day for day in detail_days.values() if day.may_lack_third_parties}
    for ad_source_id, rows in history.ad_sources.items():
        known = [row for row in rows if ad_source_id == ADMOB_NETWORK or row.date_day not in too_early]
        stopped = [row for row in known if _has_stopped(row, accounts[row.date_day])]
        if spell := standing_spell(stopped, history.latest.date_day):
            key = f"ad_source_drop/{history.publisher_id}/{ad_source_id}/{spell.began}"
            yield Finding("ad_source_drop", _message(names.ad_source(ad_source_id), spell), key, spell.is_urgent)


def _has_stopped(source: Norm, account: Norm) -> bool:
    usual = source.usual_earnings_micros
    if not source.is_reliable or not usual >= LEAST_SHARE_OF_ACCOUNT * account.usual_earnings_micros > 0:
        return False
    # When the whole account falls, every ad source falls with it, and `revenue_drop` says so.
    others = account.estimated_earnings_micros - source.most_micros
    usual_others = account.usual_earnings_micros - usual
    if usual_others <= 0 or others <= MOST_LEFT * usual_others:
        return False
    return source.most_micros <= MOST_LEFT * usual * min(1, others / usual_others)


def _message(name: str, spell: Spell) -> str:
    first, currency_code = spell.rows[0], spell.rows[0].currency_code
    earned = sum(row.estimated_earnings_micros for row in spell.rows)
    usual = sum(row.usual_earnings_micros for row in spell.rows)
    still_shows = sum(row.impressions - MOST_LEFT * row.usual_impressions for row in spell.rows) > 0
    sentences = [
        f"{name} paid {spoken(earned, currency_code)} {spell.when} in {first.publisher_id},"
        f" against its usual {spoken(usual, currency_code)}.",
        "Its ads are still shown." if still_shows else "Its ads are hardly shown.",
    ]
    if unattributed := sum(row.unattributed_micros for row in spell.rows):
        sentences.append(f"{spoken(unattributed, currency_code)} is unattributed, which doesn't account for it.")
    return " ".join(sentences)
