"""`admob explain`, from its options as a user gives them."""

from dataclasses import dataclass
from datetime import date

from admob_pipeline.answers.declines import declines_on
from admob_pipeline.answers.explain.explainer import Explainer
from admob_pipeline.answers.explain.explanation import Explanation
from admob_pipeline.common.errors import AdmobError
from admob_pipeline.common.periods import Period, parse_months
from admob_pipeline.marts.apps import find_app
from admob_pipeline.marts.days import find_account, last_finished_day, parse_account_day
from admob_pipeline.marts.norms import require_norms
from admob_pipeline.warehouse import Session, Warehouse

MOST_DAYS = 3660


@dataclass(frozen=True)
class Calendar:
    """Reads days and periods for one account, or for all."""

    session: Session
    publisher_id: str | None
    latest: date  # The last finished day.

    def day(self, written: str) -> date:
        return parse_account_day(self.session, written, self.publisher_id)

    def asked(self, day: str | None, month: str | None, start: str | None, end: str | None, last: int | None) -> Period:
        if month is not None:
            return parse_months(month)
        if start is not None:
            first = self.day(start)
            return Period(first, max(first, self.latest) if end is None else self.day(end))
        if last is not None:
            return Period.ending(self.latest, last)
        return Period.ending(self.latest if day is None else self.day(day), 1)

    def other(self, written: str) -> Period:
        """FIRST..LAST, a month or a day."""
        first, dots, last = written.partition("..")
        if dots:
            return Period(self.day(first), self.day(last))
        for parse in (parse_months, lambda day: Period.ending(self.day(day), 1)):
            try:
                return parse(written)
            except AdmobError:
                continue
        raise AdmobError(
            f'--against takes two days or a month, as in 2026-11-01..2026-11-07 or 2026-11, not "{written}".'
        )


def explain_revenue(
    warehouse: Warehouse,
    day: str | None = None,
    *,
    month: str | None = None,
    start: str | None = None,
    end: str | None = None,
    last: int | None = None,
    against: str | None = None,
    account: str | None = None,
    app: str | None = None,
) -> Explanation:
    """`start` and `end` are the command's --from and --to. With no totals in the result, its notes say why."""
    _check_options(day, month, start, end, last)
    with warehouse.connect(read_only=True) as session:
        require_norms(session)
        explainer = Explainer(session)
        publisher_id, app_id = _scope(explainer, account, app)
        latest = last_finished_day(session, publisher_id)
        if latest is None:
            of = f" of {publisher_id}" if publisher_id else ""
            return Explanation(None, notes=[f"The marts hold no finished day{of}. Run `admob sync` first."])
        calendar = Calendar(session, publisher_id, latest)
        period = calendar.asked(day, month, start, end, last)
        if all(option is None for option in (month, start, last, against)):
            found = explainer.day(period.last, publisher_id, app_id)
        else:
            found = _explain_period(explainer, calendar, period, against, app_id)
        if found.day and (accounts := [each for total in found.totals for each in total.publisher_ids]):
            declines = declines_on(session, found.day, accounts, explainer.names)
            found.notes.extend(decline.text for decline in declines if app_id in (None, decline.app_id))
    return found


def _check_options(day: str | None, month: str | None, start: str | None, end: str | None, last: int | None) -> None:
    if end is not None and start is None:
        raise AdmobError("--to needs --from.")
    if sum(option is not None for option in (day, month, start, last)) > 1:
        raise AdmobError("Give only one of a day, --month, --from and --last.")
    if last is not None and not 1 <= last <= MOST_DAYS:
        raise AdmobError(f"--last takes 1 to {MOST_DAYS:,} days.")


def _scope(explainer: Explainer, account: str | None, app: str | None) -> tuple[str | None, str | None]:
    """The ids of the account and the app, as far as they were chosen."""
    publisher_id = None if account is None else find_account(account, explainer.accounts)
    if app is None:
        return publisher_id, None
    found = find_app(app, [each for each in explainer.names.apps.values() if publisher_id in (None, each.publisher_id)])
    return found.publisher_id, found.app_id


def _explain_period(
    explainer: Explainer, calendar: Calendar, asked: Period, against: str | None, app_id: str | None
) -> Explanation:
    period = Period(asked.first, calendar.latest) if calendar.latest in asked else asked
    other = period.same_weekdays_before() if against is None else calendar.other(against)
    if max(len(period), len(other)) > MOST_DAYS:
        raise AdmobError(f"A period can have at most {MOST_DAYS:,} days.")
    found = explainer.periods(period, other, calendar.publisher_id, app_id)
    if period != asked:
        found.notes.append(f"The days after {period.last} aren't finished, and are left out.")
    if found.totals and len(period) != len(other):
        found.notes.append(
            f"The periods have {len(period)} and {len(other)} days, so they are compared by the day."
            f" Each cause's amount is for {len(period)}."
        )
    return found
