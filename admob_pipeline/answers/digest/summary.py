"""Gathers the digest. Its classes are the shape of `admob digest --json`, and their texts may hold any character."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from admob_pipeline.answers.alerts import Alert, alerts_on
from admob_pipeline.answers.digest.month import MonthSoFar, last_days_by_currency, months_so_far
from admob_pipeline.answers.explain import Cause, Explainer, Figure, describe_change
from admob_pipeline.answers.studio import AccountDay, as_studio
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period
from admob_pipeline.marts import Names, last_finished_day, open_marts
from admob_pipeline.marts.days import parse_account_day
from admob_pipeline.marts.norms import ACCOUNT, AD_SOURCE, NORM_MARTS, Norm, read_norms, select_norms
from admob_pipeline.warehouse import Session, Warehouse

MOST_MOVERS = 3
LEAST_MOVE = 0.02  # of the app's week before
WEEK = timedelta(7)


@dataclass(frozen=True)
class DayTotal:
    """The accounts that report in one currency."""

    currency_code: str
    day: date
    publisher_ids: list[str]
    actual_micros: int
    norm_micros: int | None  # None until one of them has an earlier week.
    change_micros: int | None  # Of those that have a norm.


@dataclass(frozen=True)
class Mover:
    """An app whose last seven days differ from the seven before."""

    publisher_id: str
    app_id: str
    label: str
    currency_code: str
    previous_micros: int
    actual_micros: int
    change_micros: int
    text: str


@dataclass(frozen=True)
class Digest:
    day: date  # The last that every currency has finished. One in an earlier time zone may be a day further.
    totals: list[DayTotal]
    causes: list[Cause]
    months: list[MonthSoFar]
    movers: list[Mover]
    alerts: list[Alert]
    notes: list[str]


def make_digest(warehouse: Warehouse, day: str | None = None, *, standing_alerts: Callable[[], list[Alert]]) -> Digest:
    """For each currency's last finished day, with `standing_alerts`. An earlier day gets its own about revenue."""
    with open_marts(warehouse, *NORM_MARTS) as session:
        latest, last_days = last_finished_day(session), last_days_by_currency(session)
        if latest is None or not last_days:
            raise AdmobError("The marts hold no finished day yet. Run `admob sync` first.")
        asked = None if day is None else parse_account_day(session, day)
        totals = _totals(session, asked, last_days)
        if not totals:
            raise AdmobError(f"{asked} isn't loaded, or was still arriving. The last finished day is {latest}.")

        explainer = Explainer(session)
        explanations = [explainer.day_of(total.day, total.publisher_ids) for total in totals]
        causes = [cause for each in explanations for cause in each.causes]
        notes = [note for each in explanations for note in each.notes]
        included = [account for total in totals for account in total.publisher_ids]
        if left_out := [account for account in explainer.accounts if account not in included]:
            notes.append(f"The day isn't finished or isn't loaded for {', '.join(left_out)}.")
        months, movers = months_so_far(session, asked), _largest_movers(session, totals, explainer.names)
        of_earlier_day = alerts_on(explainer, asked, included) if asked and asked < latest else None
    alerts = standing_alerts() if of_earlier_day is None else of_earlier_day
    return Digest(asked or latest, totals, causes, months, movers, _most_pressing_first(alerts), notes)


def _totals(session: Session, asked: date | None, last_days: dict[str, date]) -> list[DayTotal]:
    period = Period(asked, asked) if asked else Period(min(last_days.values()), max(last_days.values()))
    by_currency: dict[str, list[Norm]] = {}
    for row in read_norms(session, period, ACCOUNT):
        if row.date_day == (asked or last_days.get(row.currency_code)):
            by_currency.setdefault(row.currency_code, []).append(row)
    totals = []
    for currency_code, rows in sorted(by_currency.items()):
        actual = sum(row.estimated_earnings_micros for row in rows)
        norm = change = None
        if compared := [row for row in rows if row.weeks]:
            norm = sum(row.usual_earnings_micros for row in compared)
            change = sum(row.estimated_earnings_micros for row in compared) - norm
        accounts = [row.publisher_id for row in rows]
        totals.append(DayTotal(currency_code, rows[0].date_day, accounts, actual, norm, change))
    return totals


def _largest_movers(session: Session, totals: list[DayTotal], names: Names) -> list[Mover]:
    """Currencies can't be compared, so each mover is weighed by its share of what its currency earned."""
    movers: list[Mover] = []
    sizes: Counter[str] = Counter()
    for total in totals:
        weeks = Period.ending(total.day, 14)
        condition = "level <> %s and currency_code = %s and date_day between %s and %s"
        studio = as_studio(select_norms(session, condition, AD_SOURCE, total.currency_code, weeks.first, weeks.last))
        for account in total.publisher_ids:
            days = studio.accounts[account]
            sizes[total.currency_code] += sum(figures.account.estimated_earnings_micros for figures in days.values())
            movers += _movers(days, total, names)
    movers.sort(key=lambda mover: (-abs(mover.change_micros) / max(sizes[mover.currency_code], 1), mover.app_id))
    return movers[:MOST_MOVERS]


def _movers(days: dict[date, AccountDay], total: DayTotal, names: Names) -> Iterator[Mover]:
    """In one account, on the weekdays that it has finished in both weeks."""
    pairs = [(days[day - WEEK], days[day]) for day in days if day - WEEK in days]
    shift = sum(now.account.unattributed_micros - before.account.unattributed_micros for before, now in pairs)
    for app_id in {app_id for figures in days.values() for app_id in figures.apps}:
        micros = sum((Figure(_earned(before, app_id), _earned(now, app_id)) for before, now in pairs), Figure())
        # What went into the unattributed, or came out of it, may be this app's.
        doubtful = abs(shift) if shift * micros.change < 0 else 0
        if abs(micros.change) > max(2 * doubtful, LEAST_MOVE * micros.usual):
            label = names.app(app_id)
            yield Mover(
                publisher_id=days[total.day].account.publisher_id,
                app_id=app_id,
                label=label,
                currency_code=total.currency_code,
                previous_micros=micros.usual,
                actual_micros=micros.actual,
                change_micros=micros.change,
                text=f"{label}: {describe_change(micros, total.currency_code)}",
            )


def _earned(figures: AccountDay, app_id: str) -> int:
    return figures.apps[app_id].estimated_earnings_micros if app_id in figures.apps else 0


def _most_pressing_first(alerts: list[Alert]) -> list[Alert]:
    """An app's own drop leads, since someone can mend it. The text is short, so one of each kind comes first."""
    firsts: dict[tuple[str, bool], Alert] = {}
    ordered = sorted(alerts, key=lambda alert: (not alert.is_urgent, not _is_drop_of_an_app(alert)))
    for alert in ordered:
        firsts.setdefault((alert.code, _is_drop_of_an_app(alert)), alert)
    return [*firsts.values(), *(alert for alert in ordered if alert not in firsts.values())]


def _is_drop_of_an_app(alert: Alert) -> bool:
    return alert.code == "revenue_drop" and alert.app_id is not None
