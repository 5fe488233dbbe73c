"""Explains a day or a period, one currency at a time."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from functools import cached_property

from admob_pipeline.answers.explain.causes import name_causes
from admob_pipeline.answers.explain.comparison import (
    Compared,
    Comparison,
    Stored,
    compare_day,
    compare_periods,
    read_weeks,
)
from admob_pipeline.answers.explain.detail import read_detail
from admob_pipeline.answers.explain.explanation import Cause, Explanation, Total
from admob_pipeline.answers.explain.figure import Figure, describe_change, volume_and_price, volume_part
from admob_pipeline.answers.falls import Falls, Revenue
from admob_pipeline.answers.studio import read_studio
from admob_pipeline.common.money import format_money
from admob_pipeline.common.periods import Period
from admob_pipeline.marts import Names, choose_accounts
from admob_pipeline.marts.days import ADMOB_NETWORK
from admob_pipeline.warehouse import Session

# A total that moved by this share deserves an answer even if no cause stands out. One day swings more than several.
LEAST_CHANGE_OF_A_DAY = 0.1
LEAST_CHANGE_OF_A_PERIOD = 0.05


class Explainer:
    """Names are read once, so use one for many questions. Each question reads only the days that it compares."""

    def __init__(self, session: Session, accounts: Sequence[str] | None = None) -> None:
        """The studio is `accounts`, or else all that the marts hold."""
        self.session = session
        self.names = Names(session)
        self._accounts = accounts
        self._fallen_apps: dict[date, list[str]] = {}
        self._weeks: dict[date, dict[str, Stored]] = defaultdict(dict)  # One day often gets many questions.

    @cached_property
    def accounts(self) -> list[str]:
        return list(self._accounts or choose_accounts(self.session, []))

    def day(self, day: date, publisher_id: str | None = None, app_id: str | None = None) -> Explanation:
        """Against its norm."""
        return self.day_of(day, self._chosen(publisher_id, app_id), app_id)

    def day_of(self, day: date, accounts: Sequence[str], app_id: str | None = None) -> Explanation:
        """As `day`, for several accounts."""
        if day not in self._fallen_apps:
            studio = read_studio(self.session, Period(day, day), self.accounts)
            self._fallen_apps[day] = [app for _, app in Falls(studio, Revenue()).on(day).fallen if app]
        weeks = self._weeks[day]
        if not weeks.keys() >= set(accounts):
            weeks.update(read_weeks(self.session, day, sorted({*self.accounts, *accounts})))
        comparison = compare_day(self.session, day, [weeks[account] for account in accounts], app_id)
        return self._explain(Explanation(day), comparison, app_id, self._fallen_apps[day])

    def periods(
        self, period: Period, against: Period, publisher_id: str | None = None, app_id: str | None = None
    ) -> Explanation:
        comparison = compare_periods(self.session, period, against, self._chosen(publisher_id, app_id), app_id)
        return self._explain(Explanation(period.last, period, against), comparison, app_id, fallen_apps=())

    def _chosen(self, publisher_id: str | None, app_id: str | None) -> list[str]:
        if publisher_id:
            return [publisher_id]
        return [self.names.apps[app_id].publisher_id] if app_id else self.accounts

    def _explain(
        self, result: Explanation, comparison: Comparison, app_id: str | None, fallen_apps: Collection[str]
    ) -> Explanation:
        """Fills in the totals, causes and notes."""
        result.notes.extend(comparison.notes)
        by_currency = defaultdict(list)
        for account in comparison.accounts:
            by_currency[account.currency_code].append(account)
        for currency_code, accounts in sorted(by_currency.items()):
            total, causes = self._one_currency(result, accounts, app_id, fallen_apps)
            result.totals.append(total)
            result.causes.extend(causes)
            if total.unattributed_micros:
                result.notes.append(_unattributed(total.unattributed_micros, currency_code))
            if any(account.may_lack_third_parties for account in accounts) and any(map(_may_be_late, causes)):
                result.notes.append(
                    f"Third-party ad sources can report a day late, so their {currency_code} may yet rise."
                )
        # Currencies can't be compared, but shares of their totals can.
        sizes = {total.currency_code: max(total.norm_micros, total.actual_micros, 1) for total in result.totals}
        result.causes.sort(key=lambda cause: -abs(cause.change_micros) / sizes[cause.currency_code])
        return result

    def _one_currency(
        self, asked: Explanation, accounts: list[Compared], app_id: str | None, fallen_apps: Collection[str]
    ) -> tuple[Total, list[Cause]]:
        currency_code = accounts[0].currency_code
        micros = sum((account.micros for account in accounts), Figure())
        impressions = sum((account.impressions for account in accounts), Figure())
        detail = read_detail(self.session, accounts, app_id)
        causes = name_causes(
            detail,
            micros,
            currency_code,
            self.names,
            app_id=app_id,
            fallen_apps=[app for app in fallen_apps if app in detail.values["app_id"]],
            least_change=LEAST_CHANGE_OF_A_PERIOD if asked.period and len(asked.period) > 1 else LEAST_CHANGE_OF_A_DAY,
        )
        volume = volume_part(micros, impressions)
        total = Total(
            currency_code=currency_code,
            publisher_ids=[account.publisher_id for account in accounts],
            compared_with=sorted({day for account in accounts for days in account.samples.earlier for day in days}),
            norm_micros=micros.usual,
            actual_micros=micros.actual,
            change_micros=micros.change,
            volume_micros=volume,
            price_micros=micros.change - volume,
            rest_micros=micros.change - sum(cause.change_micros for cause in causes),
            unattributed_micros=detail.micros(detail.having("app_id", None)).actual,
            text=_headline(asked, micros, accounts),
            how=volume_and_price(micros, impressions),
        )
        return total, causes


def _headline(asked: Explanation, micros: Figure, accounts: Sequence[Compared]) -> str:
    currency_code = accounts[0].currency_code
    earned, usual = format_money(micros.actual, currency_code), format_money(micros.usual, currency_code)
    if asked.period is None:
        weekday = f"{asked.day:%A}"
        return (
            f"{weekday} {asked.day}: {earned}, {describe_change(micros, currency_code)} on a usual {weekday}'s {usual}"
        )
    if all(account.samples.scale == 1 for account in accounts):
        return f"{asked.period}: {earned}, {describe_change(micros, currency_code)} on {usual} in {asked.against}"
    daily = Figure(
        round(sum(account.micros.usual / len(account.samples.own) for account in accounts)),
        round(sum(account.micros.actual / len(account.samples.own) for account in accounts)),
    )
    now, before = format_money(daily.actual, currency_code), format_money(daily.usual, currency_code)
    change = describe_change(daily, currency_code)
    return f"{asked.period}: {earned}, or {now} a day, {change} on {before} a day in {asked.against}"


def _unattributed(micros: int, currency_code: str) -> str:
    why = "it is in AdMob's total, but under no app or ad source" if micros > 0 else "AdMob's rows exceed its total"
    return f"{format_money(micros, currency_code)} is unattributed: {why}."


def _may_be_late(cause: Cause) -> bool:
    return cause.change_micros < 0 and cause.where.get("ad_source_id", ADMOB_NETWORK) != ADMOB_NETWORK
