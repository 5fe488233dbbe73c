"""Gathers the digest. Its classes are the shape of `admob digest --json`, and their texts may hold any character."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from admob_pipeline.answers.alerts import alerts_on
from admob_pipeline.answers.digest.month import MonthSoFar, months_so_far
from admob_pipeline.answers.digest.movers import Mover, largest_movers
from admob_pipeline.answers.explain import Cause, Explainer
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period
from admob_pipeline.marts.days import last_finished_day, parse_account_day
from admob_pipeline.marts.norms import ACCOUNT, Norm, read_norms, require_norms
from admob_pipeline.monitor import check_health
from admob_pipeline.warehouse import Warehouse


@dataclass(frozen=True)
class DayTotal:
    """The accounts that report in one currency."""

    currency_code: str
    publisher_ids: list[str]
    actual_micros: int
    norm_micros: int | None  # None until one of them has an earlier week.
    change_micros: int | None  # Of those that have a norm.


@dataclass(frozen=True)
class DigestAlert:
    code: str
    message: str


@dataclass(frozen=True)
class Digest:
    day: date
    totals: list[DayTotal]
    causes: list[Cause]
    months: list[MonthSoFar]
    movers: list[Mover]
    alerts: list[DigestAlert]
    notes: list[str]


def make_digest(warehouse: Warehouse, day: str | None = None) -> Digest:
    """For the last finished day, with the alerts of `admob status`. An earlier day gets its own about revenue."""
    with warehouse.connect(read_only=True) as session:
        require_norms(session)
        latest = last_finished_day(session)
        if latest is None:
            raise AdmobError("The marts hold no finished day yet. Run `admob sync` first.")
        chosen = latest if day is None else parse_account_day(session, day)
        rows = read_norms(session, Period(chosen, chosen), ACCOUNT)
        if not rows:
            raise AdmobError(f"{chosen} isn't loaded, or was still arriving. The last finished day is {latest}.")
        accounts = [row.publisher_id for row in rows]
        explainer = Explainer(session)
        explanation = explainer.day(chosen)
        months = months_so_far(session, chosen)
        movers = largest_movers(session, chosen, accounts, explainer.names)
        of_earlier_day = list(alerts_on(explainer, chosen, accounts)) if chosen < latest else []
    found = of_earlier_day if chosen < latest else check_health(warehouse).alerts
    alerts = [DigestAlert(alert.code, alert.message) for alert in found]
    return Digest(chosen, _totals(rows), explanation.causes, months, movers, alerts, explanation.notes)


def _totals(rows: list[Norm]) -> list[DayTotal]:
    by_currency = defaultdict(list)
    for row in rows:
        by_currency[row.currency_code].append(row)
    totals = []
    for currency_code, accounts in sorted(by_currency.items()):
        actual = sum(row.estimated_earnings_micros for row in accounts)
        norm = change = None
        if compared := [row for row in accounts if row.weeks]:
            norm = sum(row.usual_earnings_micros for row in compared)
            change = sum(row.estimated_earnings_micros for row in compared) - norm
        totals.append(DayTotal(currency_code, [row.publisher_id for row in accounts], actual, norm, change))
    return totals
