"""`ad_source_drop`: an ad source has all but stopped paying, while the others go on."""

from collections.abc import Iterator
from datetime import date

from admob_pipeline.answers.alerts.alert import URGENT_FOR, Alert
from admob_pipeline.answers.falls import days_down, describe_days
from admob_pipeline.answers.studio import AccountDay, Levels, Shared, Studio
from admob_pipeline.common.money import format_money
from admob_pipeline.marts.days import ADMOB_NETWORK
from admob_pipeline.marts.names import Names
from admob_pipeline.marts.norms import Norm

MOST_LEFT = 0.25  # of its norm


def ad_source_drops(studio: Studio, names: Names) -> Iterator[Alert]:
    for publisher_id, days in studio.accounts.items():
        last_day = studio.last_days[publisher_id]
        for ad_source_id in sorted({each for figures in days.values() for each in figures.ad_sources}):
            if rows := _stopped_days(days, last_day, ad_source_id):
                began = rows[0].date_day
                yield Alert(
                    "ad_source_drop",
                    _message(names.ad_source(ad_source_id), rows),
                    key=f"ad_source_drop/{publisher_id}/{ad_source_id}/{began}",
                    is_urgent=last_day - began < URGENT_FOR,
                    day=rows[-1].date_day,
                    publisher_id=publisher_id,
                )


def _stopped_days(days: dict[date, AccountDay], last_day: date, ad_source_id: str) -> list[Norm]:
    def level(day: date) -> float | None:
        figures = days.get(day)
        if figures is None or (figures.may_lack_third_parties and ad_source_id != ADMOB_NETWORK):
            return None
        row = figures.ad_sources.get(ad_source_id)
        return row.most_micros / row.usual_earnings_micros if row and figures.matters(row) else None

    def has_stopped(day: date) -> bool:
        own = level(day)
        return own is not None and own <= MOST_LEFT and _is_alone(own, days[day])

    return [days[day].ad_sources[ad_source_id] for day in days_down(last_day, has_stopped, level, 1 - MOST_LEFT)]


def _is_alone(level: float, figures: AccountDay) -> bool:
    """When the whole account falls, every ad source falls with it, and `revenue_drop` says so."""
    account, sources = figures.account, filter(figures.matters, figures.ad_sources.values())
    whole, *parts = (row.estimated_earnings_micros / row.usual_earnings_micros for row in (account, *sources))
    beside = Shared.of({account.publisher_id: Levels(whole, parts)}).only_falls().within(account.publisher_id)
    return len(parts) > 1 and beside > MOST_LEFT and level <= MOST_LEFT * beside


def _message(name: str, rows: list[Norm]) -> str:
    currency_code, when = rows[0].currency_code, describe_days([row.date_day for row in rows])
    earned = sum(row.estimated_earnings_micros for row in rows)
    usual = sum(row.usual_earnings_micros for row in rows)
    still_shows = sum(row.impressions for row in rows) > MOST_LEFT * sum(row.usual_impressions for row in rows)
    sentences = [
        f"{name} paid {format_money(earned, currency_code)} {when} in {rows[0].publisher_id},"
        f" against its usual {format_money(usual, currency_code)}.",
        "Its ads are still shown." if still_shows else "Its ads are hardly shown.",
    ]
    if (unattributed := sum(row.unattributed_micros for row in rows)) > 0:
        sentences.append(f"{format_money(unattributed, currency_code)} is unattributed, which doesn't account for it.")
    return " ".join(sentences)
