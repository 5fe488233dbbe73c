"""`revenue_drop`: an account, or an app that matters to it, is far under its norm for a day."""

from collections.abc import Iterator

from admob_pipeline.answers.alerts.finding import STANDING_DAYS, Finding
from admob_pipeline.answers.explain import Explainer
from admob_pipeline.common.money import spoken
from admob_pipeline.marts.days import Days
from admob_pipeline.marts.norms import ACCOUNT, History, Norm, select_norms
from admob_pipeline.warehouse import Session

DEFAULT_DROP_PERCENT = 30
LEAST_SHARE_OF_ACCOUNT = 0.03


def revenue_drops(explainer: Explainer, history: History, days: Days, share: float) -> Iterator[Finding]:
    """At most one for each of the last days: about the account, or else about its apps that fell."""
    for account in history.account[-STANDING_DAYS:]:
        apps = [row for rows in history.apps.values() for row in rows if row.date_day == account.date_day]
        apps = [row for row in apps if _drop(row) >= LEAST_SHARE_OF_ACCOUNT * account.usual_earnings_micros]
        fallen = [row for row in [account, *sorted(apps, key=_drop, reverse=True)] if _is_down(row, share)]
        if account.date_day in days and days[account.date_day].may_lack_third_parties:
            fallen = [row for row in fallen if _is_certain(explainer, row, share)]
        if fallen:
            yield _finding(explainer, [account] if account in fallen else fallen)


def unusual_account_days(session: Session) -> list[Norm]:
    """All days on which an account was as far from its norm, either way, as raises this alert by default."""
    distance = "abs(estimated_earnings_micros - usual_earnings_micros)"
    condition = f"level = %s and is_reliable and usual_earnings_micros > 0 and {distance} >= usual_earnings_micros * %s"
    return select_norms(session, condition, ACCOUNT, DEFAULT_DROP_PERCENT / 100)


def _drop(row: Norm) -> int:
    return row.usual_earnings_micros - row.most_micros


def _is_down(row: Norm, share: float) -> bool:
    return row.is_reliable and _drop(row) >= share * row.usual_earnings_micros > 0


def _is_certain(explainer: Explainer, row: Norm, share: float) -> bool:
    """Third parties' earnings may only be late, so the AdMob Network's own must show the drop."""
    network = explainer.admob_network(row.date_day, row.publisher_id, row.app_id)
    # Without the detail nothing tells them apart, and AdMob's figures are taken as they are.
    return network is None or network.usual - network.actual >= share * network.usual > 0


def _finding(explainer: Explainer, fallen: list[Norm]) -> Finding:
    first, *others = fallen
    day, publisher_id = first.date_day, first.publisher_id
    found = explainer.day(day, publisher_id, first.app_id)
    causes = [cause for cause in found.causes if cause.change_micros < 0 and cause.stands_out]
    sentences = [
        f"Revenue dropped on {day:%A} {day} in {publisher_id}.",
        _earned(explainer, first),
        f"First cause: {causes[0].text}." if causes else " ".join(found.notes) or "No one cause stands out.",
        *(_earned(explainer, row) for row in others),
        f"See `admob explain {day}`.",
    ]
    return Finding("revenue_drop", " ".join(sentences), f"revenue_drop/{publisher_id}/{day}")


def _earned(explainer: Explainer, row: Norm) -> str:
    name = explainer.names.app(row.app_id) if row.app_id else "The account"
    earned = spoken(row.most_micros, row.currency_code)
    if row.most_micros != row.estimated_earnings_micros:
        earned = f"at most {earned}, counting {spoken(row.unattributed_micros, row.currency_code)} that is unattributed"
    usual = spoken(row.usual_earnings_micros, row.currency_code)
    return f"{name} earned {earned}, {_drop(row) / row.usual_earnings_micros:.0%} under its usual {usual}."
