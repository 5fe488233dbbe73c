"""Explains a day or a period, one currency at a time."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from functools import cached_property

from admob_pipeline.answers.explain import wording
from admob_pipeline.answers.explain.causes import name_causes, volume_part
from admob_pipeline.answers.explain.comparison import Compared, Comparison, Figure, compare_day, compare_periods
from admob_pipeline.answers.explain.detail import read_detail
from admob_pipeline.answers.explain.explanation import Cause, Explanation, Total
from admob_pipeline.common.periods import Period
from admob_pipeline.marts.accounts import choose_accounts
from admob_pipeline.marts.days import ADMOB_NETWORK
from admob_pipeline.marts.names import Names
from admob_pipeline.warehouse import Session

# A total that moved by this share has moved much. One day swings more than several.
MUCH_FOR_A_DAY = 0.1
MUCH_FOR_A_PERIOD = 0.05


class Explainer:
    """Names are read once, so use one for many questions. Each question reads only the days that it compares."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.names = Names(session)

    @cached_property
    def accounts(self) -> list[str]:
        return choose_accounts(self.session, [])

    def day(self, day: date, publisher_id: str | None = None, app_id: str | None = None) -> Explanation:
        """Against its norm."""
        comparison = compare_day(self.session, day, self._chosen(publisher_id, app_id), app_id)
        return self._explain(Explanation(day), comparison, app_id)

    def periods(
        self, period: Period, against: Period, publisher_id: str | None = None, app_id: str | None = None
    ) -> Explanation:
        comparison = compare_periods(self.session, period, against, self._chosen(publisher_id, app_id), app_id)
        return self._explain(Explanation(period.last, period, against), comparison, app_id)

    def admob_network(self, day: date, publisher_id: str, app_id: str | None) -> Figure | None:
        """The most that the AdMob Network earned for an account or an app. None if the detail can't tell."""
        detail = read_detail(self.session, compare_day(self.session, day, [publisher_id], app_id).accounts, app_id)
        network = detail.micros(detail.having("ad_source_id", ADMOB_NETWORK))
        extra_unattributed = max(0, detail.micros(detail.having("app_id", None)).change)
        return replace(network, actual=network.actual + extra_unattributed) if network.usual else None

    def _chosen(self, publisher_id: str | None, app_id: str | None) -> list[str]:
        if publisher_id:
            return [publisher_id]
        return [self.names.apps[app_id].publisher_id] if app_id else self.accounts

    def _explain(self, result: Explanation, comparison: Comparison, app_id: str | None) -> Explanation:
        """Fills in the totals, causes and notes."""
        result.notes.extend(comparison.notes)
        by_currency = defaultdict(list)
        for account in comparison.accounts:
            by_currency[account.currency_code].append(account)
        for currency_code, accounts in sorted(by_currency.items()):
            total, causes = self._one_currency(result, accounts, app_id)
            result.totals.append(total)
            result.causes.extend(causes)
            if total.unattributed_micros:
                result.notes.append(wording.unattributed(total.unattributed_micros, currency_code))
            if any(account.may_lack_third_parties for account in accounts) and any(map(_may_be_late, causes)):
                result.notes.append(
                    f"Third-party ad sources can report a day late, so their {currency_code} may yet rise."
                )
        # Currencies can't be compared, but shares of their totals can.
        sizes = {total.currency_code: max(total.norm_micros, total.actual_micros, 1) for total in result.totals}
        result.causes.sort(key=lambda cause: -abs(cause.change_micros) / sizes[cause.currency_code])
        return result

    def _one_currency(
        self, asked: Explanation, accounts: list[Compared], app_id: str | None
    ) -> tuple[Total, list[Cause]]:
        currency_code = accounts[0].currency_code
        micros = sum((account.micros for account in accounts), Figure())
        impressions = sum((account.impressions for account in accounts), Figure())
        detail = read_detail(self.session, accounts, app_id)
        much = MUCH_FOR_A_PERIOD if asked.period and len(asked.period) > 1 else MUCH_FOR_A_DAY
        causes = name_causes(detail, micros, much, app_id, currency_code, self.names)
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
            text=(
                wording.period_total(asked.period, asked.against, micros, accounts)
                if asked.period and asked.against
                else wording.day_total(accounts[0].samples.own[0], micros, currency_code)
            ),
            how=wording.how(micros, impressions),
        )
        return total, causes


def _may_be_late(cause: Cause) -> bool:
    return cause.change_micros < 0 and cause.where.get("ad_source_id", ADMOB_NETWORK) != ADMOB_NETWORK
